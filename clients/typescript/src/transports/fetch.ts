import { bodyOf, readStart, webBody, webStreamOf } from "../body.js";
import { MAX_REDIRECTS } from "../redirects.js";
import { headOf, type Outgoing, type Reply, type Transport } from "./transport.js";

type Fetch = typeof globalThis.fetch;

export function payingFetch(
  fetch: Fetch,
  call: (transport: Transport<Response>, request: Outgoing) => Promise<Response>,
): Fetch {
  return async (input, init) => {
    const first = new Request(input, init);
    // A copy of a request loses its signal once the original has been collected.
    const signal = init?.signal ?? (input instanceof Request ? input.signal : undefined);
    const { url, method, headers, body } = first;
    const text = typeof init?.body === "string" ? Buffer.from(init.body) : undefined;
    const bytes = text ?? (body ? await uploadOf(body, signal) : undefined);
    const request = { url, method: method.toUpperCase(), headers: Object.fromEntries(headers), body: bytes };
    return call(transportOf(fetch, first, { ...init, signal }), request);
  };
}

async function uploadOf(stream: ReadableStream<Uint8Array>, signal: AbortSignal | undefined): Promise<Buffer> {
  const abortable = signal ? stream.pipeThrough(new TransformStream(), { signal }) : stream;
  return Buffer.concat((await readStart(webBody(abortable), Number.POSITIVE_INFINITY)).pieces);
}

function transportOf(fetch: Fetch, first: Request, init: RequestInit): Transport<Response> {
  const { method: _method, headers: _headers, body: _body, ...settings } = init;
  const { cache, credentials, keepalive, referrer, referrerPolicy } = first;
  const inherited = { cache, credentials, keepalive, referrer, referrerPolicy };
  let isRedirected = false;
  return {
    signal: init.signal ?? undefined,
    throwIfAborted: () => init.signal?.throwIfAborted(),
    async send({ url, ...request }) {
      const response = await fetch(new Request(url, { ...inherited, ...request }), { ...settings, redirect: "manual" });
      return replyOf(response, response.url || url, isRedirected);
    },
    follows(redirects) {
      if (first.redirect === "manual") return false;
      if (first.redirect === "error") throw new TypeError('The reply is a redirect, and redirect is "error".');
      if (redirects === MAX_REDIRECTS) throw new TypeError(`There were more than ${MAX_REDIRECTS} redirects.`);
      isRedirected = true;
      return true;
    },
  };
}

function replyOf(response: Response, url: string, redirected: boolean): Reply<Response> {
  const { status, statusText, ok, headers, type } = response;
  const facts = { url, redirected, status, statusText, ok, headers, type };
  return {
    url,
    status,
    header: (name) => headers.get(name) ?? undefined,
    head: () => headOf(statusText, headers),
    body: response.body ? webBody(response.body) : bodyOf([]),
    native: (body) => described(body && response.body ? new Response(webStreamOf(body), { headers }) : response, facts),
  };
}

/** Response's constructor takes no URL, and not every status that a server may send. */
function described(response: Response, facts: object): Response {
  const clone = response.clone.bind(response);
  for (const [name, value] of Object.entries({ ...facts, clone: () => described(clone(), facts) })) {
    Object.defineProperty(response, name, { value, configurable: true });
  }
  return response;
}
