import { sign, type X402Client } from "./checkpoint.js";
import { PaymentRefused, ReplyFlagged } from "./errors.js";
import type { Judge, Outcome, Payment, Question, ReplyPolicy } from "./judges/judge.js";

/** The official client's own limit. */
export const MAX_402_BYTES = 1 << 20;
const STREAM_TYPE = /^(?:text\/event-stream|application\/(?:x-ndjson|jsonl))\b/i;

/** A response, whichever library got it. */
export interface Reply {
  url: string;
  status: number;
  header(name: string): string | undefined;
  /** The body's first bytes, which stay readable for the caller. Undefined for a body that the caller streams. */
  start(bytes: number): Promise<Buffer | undefined>;
}

interface Sent {
  payment: Payment;
  outcome: Outcome;
}

/** One call of fetch or axios, which redirects and retries may turn into several payments. */
export class Call {
  /** For the SDK's wrapper: the client, with each signature judged as part of this call. */
  readonly client: X402Client;
  readonly #judge: Judge;
  readonly #firstUrl: string;
  readonly #sent: Sent[] = [];
  #unsent: Payment | undefined;
  /** The payment whose reply redirected here. */
  #after: Payment | undefined;
  #asked: Pick<Question, "url" | "payment_required" | "body"> | undefined;
  /** A 402 has come, and the SDK has neither signed nor sent anything for it. */
  #isUnanswered = false;
  /** The SDK's wrappers keep only an error's message. */
  #signingFailure: { error: unknown } | undefined;

  constructor(judge: Judge, client: X402Client, firstUrl: string) {
    this.#judge = judge;
    this.#firstUrl = firstUrl;
    this.client = new Proxy(client, {
      get: (_, name) => {
        if (name === "createPaymentPayload") return (required: object) => this.#sign(client, required);
        const member = Reflect.get(client, name);
        return typeof member === "function" ? member.bind(client) : member;
      },
    });
  }

  /** Runs the whole call, and records what each payment brought. `accept` is the caller's Accept header. */
  async run<Response>(follow: () => Promise<[Response, Reply]>, accept: string): Promise<Response> {
    let response: Response;
    try {
      let reply: Reply;
      [response, reply] = await follow();
      await this.#noteLastReply(reply, accept);
    } catch (error) {
      await this.#unsent?.cancel();
      const last = this.#sent.at(-1)?.outcome;
      // A reply that broke off was not delivered.
      if (last?.status && last.status < 300) last.status = null;
      await this.#conclude();
      throw this.#signingFailure ? this.#signingFailure.error : this.#isUnanswered ? unreadable(error) : error;
    }
    const flag = await this.#conclude();
    if (flag) throw new ReplyFlagged(flag.reason, flag.result, response);
    return response;
  }

  /** Every request on the wire goes through here. */
  async exchange<Response>(send: () => Promise<[Response, Reply]>): Promise<Response> {
    const sent: Sent | undefined = this.#unsent && { payment: this.#unsent, outcome: { status: null } };
    if (sent) this.#sent.push(sent);
    this.#unsent = undefined;
    this.#isUnanswered = false;

    const [response, reply] = await send();
    if (sent) {
      const settlement = reply.header("payment-response") ?? reply.header("x-payment-response");
      sent.outcome = { status: reply.status, settlement };
      if (reply.status >= 300 && reply.status < 400) this.#after = sent.payment;
    } else if (reply.status === 402) {
      await this.#note402(reply);
    }
    return response;
  }

  async #note402(reply: Reply): Promise<void> {
    const bytes = await reply.start(MAX_402_BYTES + 1);
    if (!bytes || bytes.length > MAX_402_BYTES) {
      throw new PaymentRefused("error", "The body of the 402 is over 1 MiB, or cannot be read.");
    }
    const [header, body] = [reply.header("payment-required"), bytes.toString()];
    this.#asked = header
      ? { url: reply.url, payment_required: header, body }
      : { url: reply.url, payment_required: body };
    this.#isUnanswered = true;
  }

  async #sign(client: X402Client, required: object): Promise<object> {
    this.#isUnanswered = false;
    try {
      if (!this.#asked || !required || typeof required !== "object") throw unreadable();
      const earlier = this.#sent.at(-1);
      // So that max_undelivered knows of it.
      await earlier?.payment.conclude({ ...earlier.outcome, keep_open: true });
      const question = { ...this.#asked, first_url: this.#firstUrl, after: this.#after };
      const { payment, payload } = await sign(client, this.#judge, question, required);
      this.#unsent = payment;
      return payload;
    } catch (error) {
      this.#signingFailure = { error };
      throw error;
    }
  }

  /** The last payment answers for the reply that the caller gets, after any redirects. */
  async #noteLastReply(reply: Reply, accept: string): Promise<void> {
    const last = this.#sent.at(-1);
    if (!last) return;
    const policy = this.#judge.replies;
    const content_type = reply.header("content-type");
    last.outcome = { ...last.outcome, status: reply.status, content_type };
    if (policy && !isLeftStreaming(content_type ?? "", accept, policy)) {
      last.outcome.body_base64 = (await reply.start(policy.maxBytes + 1))?.toString("base64");
    }
  }

  async #conclude() {
    return (await Promise.all(this.#sent.map(({ payment, outcome }) => payment.conclude(outcome)))).at(-1);
  }
}

/** The seller writes the content type, so where replies are blocked it counts only if the caller asked for it. */
function isLeftStreaming(contentType: string, accept: string, policy: ReplyPolicy): boolean {
  const type = STREAM_TYPE.exec(contentType)?.[0].toLowerCase();
  return type !== undefined && (!policy.blocks || accept.toLowerCase().includes(type));
}

/** The SDK's own message may quote the 402. */
function unreadable(cause?: unknown): PaymentRefused {
  return new PaymentRefused("error", "The x402 SDK could not read the terms of this 402.", { cause });
}
