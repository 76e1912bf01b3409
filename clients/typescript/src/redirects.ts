// fetch and axios would send a signature on to wherever the seller redirects, and hide the hops. So they follow none.
import type { Outgoing, Reply } from "./transports/transport.js";

export const MAX_REDIRECTS = 20;

const BODY_HEADERS = ["content-encoding", "content-language", "content-length", "content-location", "content-type"];
const CREDENTIALS = ["authorization", "proxy-authorization", "cookie", "host", "payment-signature", "x-payment"];

export function isRedirect(reply: Reply): boolean {
  return [301, 302, 303, 307, 308].includes(reply.status) && reply.header("location") !== undefined;
}

/** The next request, by the Fetch standard's rules. */
export function redirected(request: Outgoing, reply: Reply, sensitiveHeaders: readonly string[] = []): Outgoing {
  const location = reply.header("location") ?? "";
  const url = URL.canParse(location, reply.url) ? new URL(location, reply.url) : undefined;
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password) {
    throw new TypeError("The redirect does not lead to a plain http or https URL.");
  }
  const { method } = request;
  const dropsBody = reply.status === 303 ? !["GET", "HEAD"].includes(method) : reply.status < 303 && method === "POST";
  const leavesOrigin = url.origin !== new URL(reply.url).origin;

  const headers = { ...request.headers };
  const dropped = [...(dropsBody ? BODY_HEADERS : []), ...(leavesOrigin ? [...CREDENTIALS, ...sensitiveHeaders] : [])];
  for (const name of dropped) delete headers[name.toLowerCase()];
  return dropsBody ? { url: url.href, method: "GET", headers } : { ...request, url: url.href, headers };
}
