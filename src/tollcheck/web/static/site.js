// After Back, a browser restores controls as the visitor left them, above rows that they do not describe.
addEventListener("pageshow", (event) => {
  if (event.persisted) for (const form of document.forms) form.reset();
});
