// What a call needs of whoever decides. The names in snake case are those of docs/gate.md.
import { PaymentRefused, type RefusalCode } from "../errors.js";
import type { Approve } from "../options.js";
import type { Result } from "../result.js";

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
}

export interface Question {
  url: string;
  payment_required: string;
  body?: string;
  first_url: string;
  /** The payment whose reply redirected here. */
  after?: Payment;
}

export interface Decision {
  pay: boolean;
  code: string;
  reason: string;
  result: Result;
}

export interface Outcome {
  status: number | null;
  settlement?: string;
  content_type?: string;
  body_base64?: string;
  keep_open?: boolean;
}

export interface ReplyPolicy {
  maxBytes: number;
  blocks: boolean;
}

export interface Payment {
  /** Throws PaymentRefused unless the payload may be sent. */
  hold(payload: Payload): Promise<void>;
  /** Gives the money back, since no signature left. Never throws. */
  cancel(): Promise<void>;
  /** Gives why the reply must be withheld, if it must. Never throws. */
  conclude(outcome: Outcome): Promise<{ reason: string; result: Result } | undefined>;
}

export interface Judge {
  /** Undefined where replies are not read. */
  readonly replies?: ReplyPolicy;
  ready(): Promise<void>;
  /** Throws PaymentRefused unless the client may sign. */
  book(question: Question, selected: Option): Promise<Payment>;
  /** For a client that selected no option: throws PaymentRefused if the guard would not have paid either. */
  refuseIfHopeless(question: Question, first: Option): Promise<void>;
  close(): void;
}

/** Anything but a clear yes is a refusal. */
export function enforce({ pay, code, reason, result }: Decision): void {
  if (pay !== true) throw new PaymentRefused(code as RefusalCode, reason, { result });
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
