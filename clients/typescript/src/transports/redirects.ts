// fetch and axios would send a signature on to wherever the seller redirects, and hide the hops. So they follow none.
import type { Reply } from "../call.js";

export const MAX_REDIRECTS = 20;

const BODY_HEADERS = ["content-encoding", "content-language", "content-length", "content-location", "content-type"];
const CREDENTIALS = ["authorization", "proxy-authorization", "cookie", "host", "payment-signature", "x-payment"];

export interface Redirect {
  url: string;
  /** The request turns into a GET. */
  dropsBody: boolean;
  leavesOrigin: boolean;
  droppedHeaders: string[];
}

export function isRedirect(reply: Reply): boolean {
  return [301, 302, 303, 307, 308].includes(reply.status) && reply.header("location") !== undefined;
}

/** The next request, by the Fetch standard's rules. */
export function redirectOf(reply: Reply, method: string): Redirect {
  const location = reply.header("location") ?? "";
  const url = URL.canParse(location, reply.url) ? new URL(location, reply.url) : undefined;
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password) {
    throw new TypeError("The redirect does not lead to a plain http or https URL.");
  }
  const dropsBody =
    reply.status === 303 ? !/^(?:GET|HEAD)$/i.test(method) : reply.status < 303 && /^POST$/i.test(method);
  const leavesOrigin = url.origin !== new URL(reply.url).origin;
  const droppedHeaders = [...(dropsBody ? BODY_HEADERS : []), ...(leavesOrigin ? CREDENTIALS : [])];
  return { url: url.href, dropsBody, leavesOrigin, droppedHeaders };
}
