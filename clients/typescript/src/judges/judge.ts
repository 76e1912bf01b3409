// What a call needs of whoever decides. The names in snake case are those of the protocol in docs/other-languages.md.
import { PaymentRefused } from "../errors.js";
import type { Approve } from "../options.js";
import type { RefusalCode } from "../policy.js";
import type { Result } from "../result.js";
import type { X402Client } from "../sdk.js";
import type { Outgoing, Reply } from "../transports/transport.js";

/** Under five seconds, and over the 4.5 for which the guard may wait on a catalog and a locked ledger. */
export const SILENCE_MS = 4800;

/** An entry of a 402's `accepts`. */
export interface Option {
  scheme?: string;
  amount?: string;
  maxAmountRequired?: string;
  extra?: object;
}

export interface Payload {
  payload: object;
  resource?: { url?: unknown };
}

export interface Question {
  url: string;
  payment_required: string;
  body?: string;
  first_url: string;
  /** The payment whose reply redirected here. */
  after?: Payment;
  method: string;
  /** Of the request, from its admission. */
  digest?: string;
}

export interface Decision {
  pay: boolean;
  code: string;
  reason: string;
  result: Result;
  ledger_id?: number | null;
}

export interface Outcome {
  status: number | null;
  settlement?: string;
  /** Why the seller turned the payment down. */
  payment_error?: string;
  keep_open?: boolean;
}

/** Leave for one request to go out. */
export interface Admission {
  digest?: string;
  /** The signature whose reply was lost when this same request was last made, if it may be sent again. */
  heldSignature?(question: Question): Promise<Signed | undefined>;
}

export interface Payment {
  /** Gives the payload to send, or throws PaymentRefused. */
  verifySigned(payload: Payload): Promise<Payload>;
  /** Gives the money back, since no signature left. A held signature is only let go. Never throws. */
  cancel(): Promise<void>;
  /** For a reply that the caller does not get. Never throws. */
  conclude(outcome: Outcome): Promise<void>;
}

export interface Signed {
  payment: Payment;
  payload: Payload;
}

/** A payment whose signature has left, and what is known so far of its reply. */
export interface Sent {
  payment: Payment;
  outcome: Outcome;
}

/** Why a reply must be withheld. */
export interface Flag {
  reason: string;
  result: Result;
}

/** Neither method throws. After a flag, the last piece or `stop`, both do nothing. */
export interface ReplyReader {
  read(pieces: readonly Uint8Array[], end: { isLast: boolean }): Promise<Flag | undefined>;
  /** No more will be read: the reply broke off, or the caller has had enough. */
  stop(end: { isCutOff: boolean }): Promise<void>;
}

export interface Judge {
  ready(): Promise<void>;
  /** Its wallets' keys are secrets from now on. */
  addClient(client: X402Client): void;
  /** Throws PaymentRefused unless the request may leave. `onlyFetches` marks a redirect that carries no body. */
  admit(request: Outgoing, hop: { onlyFetches: boolean }): Promise<Admission>;
  /** Throws PaymentRefused unless the client may sign. */
  book(question: Question, selected: Option, signal?: AbortSignal): Promise<Payment>;
  /** For a client that selected no option: throws PaymentRefused if the guard would not have paid either. */
  refuseIfNoOptionPasses(question: Question, first: Option): Promise<void>;
  /** For the reply that the caller gets, which ends the payment. Undefined where replies are of no interest. */
  readerOf(reply: Reply, sent?: Sent): ReplyReader | undefined;
  close(): void;
}

/** Anything but a clear yes is a refusal. */
export function enforce({ pay, code, reason, result, ledger_id }: Decision): void {
  if (pay !== true) throw new PaymentRefused(code as RefusalCode, reason, { result, id: ledger_id ?? undefined });
}

export function isDecision(reply: unknown): reply is Decision {
  const { pay, code, reason, result } = Object(reply);
  return typeof pay === "boolean" && typeof code === "string" && typeof reason === "string" && Boolean(result);
}

export async function isApproved(approve: Approve | undefined, result: Result): Promise<boolean> {
  try {
    return (await approve?.(result)) === true;
  } catch (cause) {
    throw new PaymentRefused("error", "The approve callback failed.", { result, cause });
  }
}
