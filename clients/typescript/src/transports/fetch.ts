import type { Call, Reply } from "../call.js";
import { missing } from "./peers.js";
import { isRedirect, MAX_REDIRECTS, redirectOf } from "./redirects.js";

type Fetch = typeof globalThis.fetch;
type Sdk = typeof import("@x402/fetch");

export function payingFetch(fetch: Fetch, newCall: (url: string) => Call): Fetch {
  let loading: Promise<Sdk> | undefined;
  return async (input, init) => {
    const first = new Request(input, init);
    loading ??= loadSdk();
    const { wrapFetchWithPayment } = await loading;
    const call = newCall(first.url);
    // The SDK's copies of a request lose its dispatcher, and its signal once a copy has been collected.
    const signal = init?.signal ?? (input instanceof Request ? input.signal : undefined);
    const kept: RequestInit = { signal, dispatcher: init?.dispatcher, redirect: "manual" };

    const transport: Fetch = async (request) => {
      signal?.throwIfAborted();
      return call.exchange(async () => {
        const response = await fetch(request, kept);
        return [response, replyOf(response, (request as Request).url)];
      });
    };
    const pay = wrapFetchWithPayment(transport, call.client as Parameters<typeof wrapFetchWithPayment>[1]);
    return call.run(() => follow(first, pay), first.headers.get("accept") ?? "");
  };
}

async function loadSdk(): Promise<Sdk> {
  try {
    return await import("@x402/fetch");
  } catch (cause) {
    throw missing("@x402/fetch", cause);
  }
}

async function follow(first: Request, pay: Fetch): Promise<[Response, Reply]> {
  let request = first;
  for (let hops = 0; ; hops++) {
    const response = await pay(request.clone());
    const reply = replyOf(response, request.url);
    if (!isRedirect(reply) || first.redirect === "manual") {
      if (hops > 0) Object.defineProperty(response, "redirected", { value: true });
      return [response, reply];
    }
    response.body?.cancel().catch(() => {});
    if (first.redirect === "error") throw new TypeError('The reply is a redirect, and redirect is "error".');
    if (hops === MAX_REDIRECTS) throw new TypeError(`There were more than ${MAX_REDIRECTS} redirects.`);

    const { url, dropsBody, droppedHeaders } = redirectOf(reply, request.method);
    const headers = new Headers(request.headers);
    for (const name of droppedHeaders) headers.delete(name);
    const body = dropsBody || !request.body ? null : await request.arrayBuffer();
    request = new Request(url, { method: dropsBody ? "GET" : request.method, headers, body });
  }
}

function replyOf(response: Response, requestedUrl: string): Reply {
  return {
    url: response.url || requestedUrl,
    status: response.status,
    header: (name) => response.headers.get(name) ?? undefined,
    start: (bytes) => startOf(response, bytes),
  };
}

/** Older releases of Node cancel a body when its clone is collected, so each clone lives as long as its original. */
const clones = new WeakMap<Response, Response[]>();

async function startOf(response: Response, bytes: number): Promise<Buffer> {
  const clone = response.clone();
  clones.set(response, [...(clones.get(response) ?? []), clone]);
  const reader = clone.body?.getReader();
  const chunks: Uint8Array[] = [];
  let length = 0;
  while (reader && length < bytes) {
    const { done, value } = await reader.read();
    if (done) break;
    chunks.push(value);
    length += value.length;
  }
  // Not awaited: it settles only when the caller is done with the original.
  reader?.cancel().catch(() => {});
  return Buffer.concat(chunks, Math.min(length, bytes));
}
