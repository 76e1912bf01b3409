import { PaymentRefused } from "../errors.js";
import type { Approve, ChildOptions } from "../options.js";
import type { Result } from "../result.js";
import { walletsOf, type X402Client } from "../sdk.js";
import type { Outgoing, Reply } from "../transports/transport.js";
import { ChildReplyReader, type ReplyPolicy } from "./child-replies.js";
import { base64Slices, GateProcess, type GateRequest } from "./gate-process.js";
import {
  type Admission,
  type Decision,
  enforce,
  isApproved,
  type Judge,
  type Option,
  type Outcome,
  type Payload,
  type Payment,
  type Question,
  type ReplyReader,
  type Sent,
  type Signed,
} from "./judge.js";

const PROTOCOL = 1;
const START_SECONDS = 60;

interface Started {
  protocol: number;
  replies: string;
  blocks_replies: boolean;
}

/** The whole Python guard, in a child process. */
export class ChildJudge implements Judge {
  readonly #gate: GateProcess;
  readonly #approve: Approve | undefined;
  readonly #started: Promise<void>;
  readonly #clients = new Set<WeakRef<X402Client>>();
  #replies: ReplyPolicy = { isRead: true, isBlocked: true };
  /** What the child was last told of the environment and the wallets. */
  #told: { text: string; done: Promise<unknown> } | undefined;

  constructor({ command = ["tollcheck"], policy, approve, ...options }: ChildOptions) {
    if (!Array.isArray(command) || !command[0]) throw new TypeError('command must be a list, such as ["tollcheck"]');
    this.#approve = approve;
    this.#gate = new GateProcess(command);
    this.#started = this.#start({ op: "start", policy, options, keepalive: true });
    this.#started.catch((error) => this.#gate.end(error.message));
  }

  async ready(): Promise<void> {
    const giveUp = () => this.#gate.end(`it was silent for ${START_SECONDS} seconds`, { isHung: true });
    const timer = setTimeout(giveUp, START_SECONDS * 1000);
    try {
      await this.#started;
    } catch (error) {
      throw new Error(`Tollcheck's guard did not start: ${(error as Error).message}`);
    } finally {
      clearTimeout(timer);
    }
  }

  addClient(client: X402Client): void {
    this.#clients.add(new WeakRef(client));
  }

  async admit({ url, method, headers, body }: Outgoing, { onlyFetches }: { onlyFetches: boolean }): Promise<Admission> {
    await this.#tellSecrets();
    let upload: number | undefined;
    let body_base64: string | undefined;
    for (const slice of base64Slices(body ? [body] : [])) {
      if (body_base64)
        ({ upload } = await decide<{ upload: number }>(this.#gate, { op: "upload", upload, body_base64 }));
      body_base64 = slice;
    }
    const request = { op: "request", url, method, headers, upload, body_base64, only_fetches: onlyFetches };
    const answer = await decide<{ send: boolean; digest: string; repeat: boolean }>(this.#gate, request);
    enforce({ ...answer, pay: answer.send });
    return { digest: answer.digest, heldSignature: answer.repeat ? (question) => this.#resend(question) : undefined };
  }

  async book(question: Question, selected: Option, signal?: AbortSignal): Promise<Payment> {
    const promises = { can_approve: Boolean(this.#approve), will_show_payload: true };
    const request = { op: "book", ...fieldsOf(question), selected, ...promises };
    const booked = await decide<{ payment: number; ask: boolean }>(this.#gate, request, signal);
    const payment = new ChildPayment(this.#gate, booked.payment);
    enforce(booked.ask ? await this.#askPerson(payment, booked.result) : booked);
    return payment;
  }

  async refuseIfNoOptionPasses(question: Question): Promise<void> {
    const decision = await decide<{ hopeless: boolean }>(this.#gate, { op: "unselected", ...fieldsOf(question) });
    if (decision.hopeless) enforce(decision);
  }

  readerOf(reply: Reply, sent?: Sent): ReplyReader | undefined {
    if (!sent && !this.#replies.isRead) return undefined;
    const opening = { url: reply.url, status: reply.status, head: reply.head(), payment: handleOf(sent?.payment) };
    const content_type = reply.header("content-type");
    return new ChildReplyReader(this.#gate, this.#replies, { ...sent?.outcome, ...opening, content_type });
  }

  close(): void {
    this.#gate.end("it was closed");
  }

  async #start(request: GateRequest): Promise<void> {
    const started = this.#gate.ask<Started>(request, { waitsForever: true }).catch((error) => {
      const isOlder = error.message.includes("no field of start");
      throw isOlder ? new Error("the Python package is older than this one: upgrade it") : error;
    });
    const { protocol, replies, blocks_replies } = await started;
    if (protocol !== PROTOCOL) throw new Error(`its protocol is ${protocol}, and this package's is ${PROTOCOL}`);
    this.#replies = { isRead: replies !== "off", isBlocked: blocks_replies };
  }

  /** A program may load its .env file, or register a wallet, long after the child has started. */
  async #tellSecrets(): Promise<void> {
    for (const one of this.#clients) if (!one.deref()) this.#clients.delete(one);
    const wallets = [...this.#clients].flatMap((one) => walletsOf(one.deref() as X402Client));
    const addresses = [...new Set(wallets.flatMap(({ address }) => address ?? []))];
    const keys = [...new Set(wallets.flatMap(({ key }) => key ?? []))];
    const request = { op: "secrets", environ: { ...process.env }, addresses, keys };
    const text = JSON.stringify(request);
    if (this.#told?.text !== text) this.#told = { text, done: decide(this.#gate, request) };
    await this.#told.done.catch((error) => {
      this.#told = undefined;
      throw error;
    });
  }

  async #resend(question: Question): Promise<Signed | undefined> {
    type Held = { payment: number | null; payload: Payload };
    const { payment, payload } = await decide<Held>(this.#gate, { op: "resend", ...fieldsOf(question) });
    return payment ? { payment: new ChildPayment(this.#gate, payment), payload } : undefined;
  }

  async #askPerson(payment: ChildPayment, result: Result): Promise<Decision> {
    const approved = await isApproved(this.#approve, result).catch(async (error) => {
      await payment.cancel();
      throw error;
    });
    return decide(this.#gate, { op: "approve", payment: payment.handle, approved });
  }
}

class ChildPayment implements Payment {
  constructor(
    private readonly gate: GateProcess,
    readonly handle: number,
  ) {}

  async verifySigned(payload: Payload): Promise<Payload> {
    const decision = await decide<{ payload: Payload }>(this.gate, { op: "signed", payment: this.handle, payload });
    enforce(decision);
    return decision.payload;
  }

  cancel(): Promise<void> {
    return this.#note({ op: "cancel" }, "An unsent payment stays counted");
  }

  conclude(outcome: Outcome): Promise<void> {
    return this.#note({ op: "outcome", ...outcome }, "The outcome of a payment was not recorded");
  }

  async #note(request: GateRequest, loss: string): Promise<void> {
    await this.gate.ask({ ...request, payment: this.handle }).catch((error) => {
      process.emitWarning(`${loss}, since the guard failed: ${error.message}.`, "TollcheckWarning");
    });
  }
}

function decide<More>(gate: GateProcess, request: GateRequest, signal?: AbortSignal): Promise<Decision & More> {
  return gate.ask<Decision & More>(request, { signal }).catch((error) => {
    if (signal?.aborted) throw error;
    throw new PaymentRefused("error", `The guard could not be asked: ${error.message}.`);
  });
}

function fieldsOf({ after, ...fields }: Question) {
  return { ...fields, after: handleOf(after) };
}

function handleOf(payment: Payment | undefined): number | undefined {
  return (payment as ChildPayment | undefined)?.handle;
}
