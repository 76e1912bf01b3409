import type { RefusalCode } from "./policy.js";
import type { Result } from "./result.js";

// What quotes the seller is behind getters, so that a framework which serialises an error leaves it out.

/** The request, or the payment for it, did not leave. A model may see `message`, `code` and `reason`, but not `result` or `cause`. */
export class PaymentRefused extends Error {
  override readonly name = "PaymentRefused";
  /** Of the refusal's row in the ledger, for `tollcheck approve`. Undefined where none was written. */
  readonly id: number | undefined;
  readonly #result: Result | undefined;

  constructor(
    readonly code: RefusalCode,
    readonly reason: string,
    details: { result?: Result; id?: number; cause?: unknown } = {},
  ) {
    super(`Tollcheck refused to pay. ${reason}`, details);
    this.id = details.id;
    this.#result = details.result;
  }

  /** Undefined where the refusal is this package's own, as when the guard cannot be asked. */
  get result(): Result | undefined {
    return this.#result;
  }
}

/** The reply is unfit for a model. `message` and `reason` hold none of it. */
export class ReplyFlagged extends Error {
  override readonly name = "ReplyFlagged";
  readonly #result: Result;
  readonly #reply: unknown;

  constructor(
    readonly reason: string,
    result: Result,
    reply: unknown,
  ) {
    super(`Tollcheck withheld a reply. ${reason}`);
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
