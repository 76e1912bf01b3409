import { PaymentRefused } from "../errors.js";
import type { Approve, ChildOptions } from "../options.js";
import type { Result } from "../result.js";
import { GateProcess, type GateRequest } from "./gate-process.js";
import {
  type Decision,
  enforce,
  isApproved,
  type Judge,
  type Option,
  type Outcome,
  type Payload,
  type Payment,
  type Question,
  type ReplyPolicy,
} from "./judge.js";

const PROTOCOL = 1;
const START_SECONDS = 60;

interface Started {
  protocol: number;
  replies: string;
  max_reply_bytes: number;
}

/** The whole Python guard, in a child process. */
export class ChildJudge implements Judge {
  replies: ReplyPolicy | undefined;
  readonly #gate: GateProcess;
  readonly #approve: Approve | undefined;
  readonly #started: Promise<void>;

  constructor({ command = ["tollcheck"], policy, approve, ...options }: ChildOptions) {
    if (!Array.isArray(command) || !command[0]) throw new TypeError('command must be a list, such as ["tollcheck"]');
    this.#approve = approve;
    this.#gate = new GateProcess(command);
    this.#started = this.#start({ op: "start", policy, options });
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

  async book(question: Question, selected: Option): Promise<Payment> {
    const booked = await decide<{ payment: number; ask: boolean }>(this.#gate, {
      op: "book",
      ...fieldsOf(question),
      selected,
      can_approve: Boolean(this.#approve),
      will_show_payload: true,
    });
    const payment = new ChildPayment(this.#gate, booked.payment);
    enforce(booked.ask ? await this.#askPerson(payment, booked.result) : booked);
    // Only now, since this has no deadline. Its reply came before the one above.
    await this.#started;
    return payment;
  }

  async refuseIfHopeless(question: Question): Promise<void> {
    const decision = await decide<{ hopeless: boolean }>(this.#gate, { op: "unselected", ...fieldsOf(question) });
    if (decision.hopeless) enforce(decision);
  }

  close(): void {
    this.#gate.end("it was closed");
  }

  async #start(request: GateRequest): Promise<void> {
    const { protocol, replies, max_reply_bytes } = await this.#gate.ask<Started>(request, { waitsForever: true });
    if (protocol !== PROTOCOL) throw new Error(`its protocol is ${protocol}, and this package's is ${PROTOCOL}`);
    if (replies !== "off") this.replies = { maxBytes: max_reply_bytes, blocks: replies === "block" };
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

  async hold(payload: Payload): Promise<void> {
    enforce(await decide(this.gate, { op: "signed", payment: this.handle, payload }));
  }

  async cancel(): Promise<void> {
    await this.#note({ op: "cancel" }, "An unsent payment stays counted");
  }

  async conclude(outcome: Outcome) {
    const reading = await this.#note({ op: "outcome", ...outcome }, "A paid reply was neither read nor recorded");
    return reading?.block ? reading : undefined;
  }

  /** A reply that has been paid for must not be lost to a fault of the guard. */
  async #note(request: GateRequest, loss: string) {
    type Reading = { block?: boolean; reason: string; result: Result };
    return this.gate.ask<Reading>({ ...request, payment: this.handle }).catch((error) => {
      process.emitWarning(`${loss}, since the guard failed: ${error.message}.`, "TollcheckWarning");
      return undefined;
    });
  }
}

function decide<More>(gate: GateProcess, request: GateRequest): Promise<Decision & More> {
  return gate.ask<Decision & More>(request).catch((error) => {
    throw new PaymentRefused("error", `The guard could not be asked: ${error.message}.`);
  });
}

function fieldsOf({ after, ...fields }: Question) {
  return { ...fields, after: (after as ChildPayment | undefined)?.handle };
}
