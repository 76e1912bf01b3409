// The parts of the official x402 SDK that are used. Each copy of it in a project has its own classes, and all fit these.
import type { Payload } from "./judges/judge.js";

interface Creation {
  paymentRequired: object;
  selectedRequirements: object;
}

type GetHeader = (name: string) => string | undefined;

/** `x402Client`, which chooses an option and signs. */
export interface X402Client {
  onBeforePaymentCreation(hook: (context: Creation) => Promise<void>): unknown;
  onAfterPaymentCreation(hook: (context: Creation & { paymentPayload: Payload }) => Promise<void>): unknown;
  createPaymentPayload(paymentRequired: object): Promise<Payload>;
}

/** `x402HTTPClient`, which wraps an `x402Client`, reads and writes its headers, and signs in. */
export interface X402HttpClient {
  getPaymentRequiredResponse(getHeader: GetHeader, body?: unknown): object;
  handlePaymentRequired(paymentRequired: object, url: string): Promise<Record<string, string> | null>;
  encodePaymentSignatureHeader(payload: object): Record<string, string>;
  /** Older releases have none. */
  processPaymentResult?(payload: object, getHeader: GetHeader, status: number): Promise<{ recovered: boolean }>;
}

export type AnyClient = X402Client | X402HttpClient;
export type Library = "fetch" | "axios";

/** Whom a wallet pays as. Most signers keep their key out of reach. */
export interface Wallet {
  address?: string;
  key?: string;
}

interface Signer {
  address?: unknown;
  privateKey?: unknown;
  getHdKey?(): { privateKey: Uint8Array | null };
}

export function signingClientOf(given: AnyClient): X402Client {
  const client = isHttpClient(given) ? Reflect.get(given, "client") : given;
  if (typeof client?.onBeforePaymentCreation !== "function") throw new TypeError("The client must be an x402Client.");
  return client;
}

export async function httpClientOf(given: AnyClient, library: Library): Promise<X402HttpClient> {
  if (isHttpClient(given)) return given;
  const { x402HTTPClient } = await (library === "fetch" ? loadForFetch() : loadForAxios(given));
  return new x402HTTPClient(given as never);
}

/** Read afresh for each request, since a scheme may be registered at any time. */
export function walletsOf(client: X402Client): Wallet[] {
  const signers = new Set(leavesOf(Reflect.get(client, "registeredClientSchemes")).map((one) => Object(one).signer));
  return [...signers].filter(Boolean).map((signer: Signer) => {
    const key = signer.privateKey ?? signer.getHdKey?.().privateKey;
    return {
      address: typeof signer.address === "string" ? signer.address : undefined,
      key: key instanceof Uint8Array ? Buffer.from(key).toString("hex") : typeof key === "string" ? key : undefined,
    };
  });
}

/** A project needs only the packages of the library that it pays with, so they are loaded when first used. */
export function missing(packages: string): (cause: unknown) => never {
  return (cause) => {
    throw new Error(`Tollcheck could not load what it pays with. Run: npm install ${packages}`, { cause });
  };
}

function loadForFetch() {
  return import("@x402/fetch").catch(missing("@x402/fetch"));
}

/** @x402/axios may bring an older core than the client's, which would skip its sign-in and its settlement hooks. */
function loadForAxios(client: X402Client) {
  const bundled = () => import("@x402/axios").catch(missing("@x402/axios axios"));
  return "getExtensions" in client ? import("@x402/core/client").catch(bundled) : bundled();
}

function isHttpClient(given: AnyClient): given is X402HttpClient {
  return "encodePaymentSignatureHeader" in Object(given);
}

function leavesOf(nested: unknown): unknown[] {
  return nested instanceof Map ? [...nested.values()].flatMap(leavesOf) : [nested];
}
