import type { Result } from "./result.js";

export type RefusalCode =
  | "review"
  | "needs_approval"
  | "do_not_connect"
  | "bad_option"
  | "unknown_option"
  | "not_listed"
  | "host_not_allowed"
  | "network_not_allowed"
  | "token_approval"
  | "undelivered"
  | "unpriced"
  | "over_cap"
  | "over_budget"
  | "signed_mismatch"
  | "error";

// What quotes the seller is behind getters, so that a framework which serialises an error leaves it out.

/** No signature for this payment left. A model may see `message`, `code` and `reason`, but not `result` or `cause`. */
export class PaymentRefused extends Error {
  override readonly name = "PaymentRefused";
  readonly #result: Result | undefined;

  constructor(
    readonly code: RefusalCode,
    readonly reason: string,
    details: { result?: Result; cause?: unknown } = {},
  ) {
    super(`Tollcheck refused to pay. ${reason}`, details);
    this.#result = details.result;
  }

  /** Undefined where the refusal is this package's own, as when the guard cannot be asked. */
  get result(): Result | undefined {
    return this.#result;
  }
}

/** The payment was made, and its reply is unfit for a model. `message` and `reason` hold none of it. */
export class ReplyFlagged extends Error {
  override readonly name = "ReplyFlagged";
  readonly #result: Result;
  readonly #reply: unknown;

  constructor(
    readonly reason: string,
    result: Result,
    reply: unknown,
  ) {
    super(`Tollcheck withheld a paid reply. ${reason}`);
    this.#result = result;
    this.#reply = reply;
  }

  get result(): Result {
    return this.#result;
  }

  /** The response of fetch or axios, for a person to look at. */
  get reply(): unknown {
    return this.#reply;
  }
}
