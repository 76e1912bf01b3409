// What a call needs of an HTTP library. `Native` is that library's own response.
import type { Body } from "../body.js";

export interface Outgoing {
  url: string;
  /** In upper case. */
  method: string;
  /** By name in lower case. */
  headers: Record<string, string>;
  /** Whole, so that the bytes that were checked are the ones that leave, paid or not. */
  body?: Buffer;
}

export interface Reply<Native = unknown> {
  url: string;
  status: number;
  header(name: string): string | undefined;
  /** The text of its status line and headers, which errors and tools show to a model too. */
  head(): string;
  body: Body;
  /** The library's own response. `body` replaces the one that has been read. */
  native(body?: Body): Native;
}

export interface Transport<Native> {
  signal?: AbortSignal;
  /** Headers that the caller wants kept from other origins, besides the usual credentials. */
  sensitiveHeaders?: readonly string[];
  /** Throws the library's own error if the caller has given up. */
  throwIfAborted(): void;
  /** Sends one request, and follows no redirect. */
  send(request: Outgoing): Promise<Reply<Native>>;
  /** Whether to follow a redirect, after so many have been followed. Throws where the caller forbids it. */
  follows(redirects: number): boolean;
}

export function headOf(statusText: string | undefined, headers: Iterable<[string, string]>): string {
  return [statusText, ...Array.from(headers, ([name, value]) => `${name}: ${value}`)].join("\n\n");
}
