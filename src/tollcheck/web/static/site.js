// After Back, a browser restores controls as the visitor left them, above rows that they do not describe.
addEventListener("pageshow", (event) => {
  if (event.persisted) for (const form of document.forms) form.reset();
});

// During a first sync the counts keep changing, but a reload would cost a visitor what they have typed.
if (document.querySelector(".notice progress")) {
  const reload = setTimeout(() => location.reload(), 5000);
  for (const name of ["focusin", "input", "pointerdown"]) addEventListener(name, () => clearTimeout(reload));
}
