import { readStart } from "./body.js";
import { sign } from "./checkpoint.js";
import { PaymentRefused } from "./errors.js";
import type { Admission, Judge, Payload, Payment, Question, Sent, Signed } from "./judges/judge.js";
import { isRedirect, redirected } from "./redirects.js";
import { screened } from "./replies.js";
import type { X402Client, X402HttpClient } from "./sdk.js";
import type { Outgoing, Reply, Transport } from "./transports/transport.js";

/** The official client's own limit. */
const MAX_402_BYTES = 1 << 20;

export interface Payer {
  judge: Judge;
  client: X402Client;
  http: X402HttpClient;
}

/**
 * One call of fetch or axios, which redirects and retries may turn into several payments.
 *
 * It takes the steps of the SDK's own wrappers, with the SDK's client, so both libraries behave alike.
 */
export class Call<Native> {
  /** The payments whose signature has left, and whose outcome is not yet final. */
  readonly #sent: Sent[] = [];
  /** The payment whose reply redirected here. */
  #after: Payment | undefined;
  #firstAdmission: Admission | undefined;

  constructor(
    private readonly payer: Payer,
    private readonly transport: Transport<Native>,
    private readonly first: Outgoing,
  ) {}

  async run(): Promise<Native> {
    let reply: Reply<Native>;
    let last: Sent | undefined;
    try {
      reply = await this.#followRedirects();
      // The last payment answers for the reply that the caller gets.
      last = this.#sent.pop();
    } finally {
      await Promise.all(this.#sent.map(({ payment, outcome }) => payment.conclude(outcome)));
    }
    const reader = this.payer.judge.readerOf(reply, last);
    return reader ? screened(reply, reader) : reply.native(reply.body);
  }

  async #followRedirects(): Promise<Reply<Native>> {
    let request = this.first;
    for (let redirects = 0; ; redirects++) {
      const reply = await this.#obtain(request, { onlyFetches: redirects > 0 && !request.body?.length });
      try {
        if (!isRedirect(reply) || !this.transport.follows(redirects)) return reply;
        request = redirected(request, reply, this.transport.sensitiveHeaders);
      } catch (error) {
        reply.body.cancel();
        throw error;
      }
      reply.body.cancel();
    }
  }

  /** The reply of one URL: as it comes, after a sign-in, or paid for. */
  async #obtain(request: Outgoing, { onlyFetches }: { onlyFetches: boolean }): Promise<Reply<Native>> {
    const { judge, http } = this.payer;
    const own = await judge.admit(request, { onlyFetches });
    this.#firstAdmission ??= own;
    // The purchase is the caller's request, or a redirect to an ever new URL would hide a repeat and its old price.
    const [admission, { method }] = this.#after ? [own, request] : [this.#firstAdmission, this.first];
    const demand = await this.#send(request);
    if (demand.status !== 402) return demand;

    const body = await textOf402(demand);
    if (onlyFetches) await judge.admit(request, { onlyFetches: false });
    if ("payment-signature" in request.headers || "x-payment" in request.headers) {
      throw new PaymentRefused("error", "The request already carries a payment, and the seller asks for another.");
    }
    const required = this.#termsIn(demand, body);

    const signIn = await http.handlePaymentRequired(required, demand.url);
    if (signIn) {
      const reply = await this.#send(request, signIn);
      if (reply.status !== 402) return reply;
      reply.body.cancel();
    }
    const asked = { ...termsOf(demand, body), url: demand.url, first_url: this.first.url, method };
    return this.#pay(request, admission, required, { ...asked, after: this.#after, digest: admission.digest });
  }

  async #pay(request: Outgoing, admission: Admission, required: object, question: Question): Promise<Reply<Native>> {
    await this.#recordEarlier();
    const held = await admission.heldSignature?.(question);
    if (held) {
      const reply = await this.#sendPaid(request, held);
      if (reply.status < 400 || reply.status >= 500) {
        await this.#report(held.payload, reply);
        return reply;
      }
      // The first one may have been settled, so the purchase stays as doubtful as it was.
      reply.body.cancel();
      await this.#sent.pop()?.payment.cancel();
    }
    for (let isRetry = false; ; isRetry = true) {
      const signed = await sign(this.payer.client, this.payer.judge, question, required, this.transport.signal);
      const reply = await this.#sendPaid(request, signed);
      // As in the SDK's own wrappers, a hook may repair the client's state and ask for one more try.
      const isRecovered = await this.#report(signed.payload, reply);
      if (isRetry || !isRecovered || reply.status !== 402) return reply;
      reply.body.cancel();
      await this.#recordEarlier();
    }
  }

  /** Before another payment is judged, the last must count as what it has been so far. */
  async #recordEarlier(): Promise<void> {
    const earlier = this.#sent.at(-1);
    await earlier?.payment.conclude({ ...earlier.outcome, keep_open: true });
  }

  /** Tells the client of the settlement, which is how it learns what is left of a deposit. */
  async #report(payload: Payload, reply: Reply): Promise<boolean> {
    try {
      return (await this.payer.http.processPaymentResult?.(payload, reply.header, reply.status))?.recovered === true;
    } catch {
      // The reply has been paid for, so an odd settlement must not lose it.
      process.emitWarning("The x402 client could not take a settlement.", "TollcheckWarning");
      return false;
    }
  }

  async #sendPaid(request: Outgoing, { payment, payload }: Signed): Promise<Reply<Native>> {
    let headers: Record<string, string>;
    try {
      this.transport.throwIfAborted();
      headers = this.payer.http.encodePaymentSignatureHeader(payload);
    } catch (error) {
      await payment.cancel();
      throw error;
    }
    const sent: Sent = { payment, outcome: { status: null } };
    this.#sent.push(sent);
    const exposed = { "Access-Control-Expose-Headers": "PAYMENT-RESPONSE,X-PAYMENT-RESPONSE" };
    const reply = await this.#send(request, { ...headers, ...exposed });
    const settlement = reply.header("payment-response") ?? reply.header("x-payment-response");
    sent.outcome = { status: reply.status, settlement, payment_error: errorIn(reply) };
    if (isRedirect(reply)) this.#after = payment;
    return reply;
  }

  #send(request: Outgoing, added: Record<string, string> = {}): Promise<Reply<Native>> {
    this.transport.throwIfAborted();
    const headers = { ...request.headers };
    for (const [name, value] of Object.entries(added)) headers[name.toLowerCase()] = value;
    return this.transport.send({ ...request, headers });
  }

  #termsIn(demand: Reply, body: string): object {
    let cause: unknown;
    try {
      const required = this.payer.http.getPaymentRequiredResponse(demand.header, jsonIn(body));
      if (required instanceof Object) return required;
    } catch (error) {
      cause = error;
    }
    // The SDK's own message may quote the 402.
    throw new PaymentRefused("error", "The x402 SDK could not read the terms of this 402.", { cause });
  }
}

async function textOf402(demand: Reply): Promise<string> {
  const { pieces, rest } = await readStart(demand.body, MAX_402_BYTES);
  rest?.cancel();
  if (rest) throw new PaymentRefused("error", "The body of the 402 is over 1 MiB.");
  return new TextDecoder().decode(Buffer.concat(pieces));
}

function termsOf(demand: Reply, body: string): Pick<Question, "payment_required" | "body"> {
  const header = demand.header("payment-required");
  return header ? { payment_required: header, body } : { payment_required: body };
}

function errorIn(reply: Reply): string | undefined {
  const { error } = Object(jsonIn(Buffer.from(reply.header("payment-required") ?? "", "base64").toString()));
  return typeof error === "string" ? error : undefined;
}

function jsonIn(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
