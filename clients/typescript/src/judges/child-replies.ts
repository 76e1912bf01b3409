import type { Result } from "../result.js";
import { base64Slices, type GateProcess } from "./gate-process.js";
import type { Flag, ReplyReader } from "./judge.js";

export interface ReplyPolicy {
  isRead: boolean;
  isBlocked: boolean;
}

interface Opening {
  url: string;
  status: number;
  head: string;
  content_type?: string;
  settlement?: string;
  payment?: number;
}

interface Reading extends Flag {
  block: boolean;
  stream: number | null;
}

/** Passes one reply to the child: a short one in a single request, and any other piece by piece. */
export class ChildReplyReader implements ReplyReader {
  #stream: number | undefined;
  #isOver = false;
  /** The caller may cancel while a piece is being read, and the child takes a stream's steps one at a time. */
  #lastStep: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly gate: GateProcess,
    private readonly policy: ReplyPolicy,
    private readonly opening: Opening,
  ) {}

  async read(pieces: readonly Uint8Array[], { isLast }: { isLast: boolean }): Promise<Flag | undefined> {
    if (!this.policy.isRead && this.#stream !== undefined && !isLast) return undefined;
    let body_base64: string | undefined;
    for (const slice of base64Slices(this.policy.isRead ? pieces : [])) {
      const flag = body_base64 && (await this.#step({ body_base64, more: true }));
      if (flag) return flag;
      body_base64 = slice;
    }
    return this.#step({ body_base64, more: !isLast });
  }

  async stop({ isCutOff }: { isCutOff: boolean }): Promise<void> {
    await this.#step({ more: false, stopped: isCutOff ? "cut_off" : "by_caller" });
  }

  #step(fields: { more: boolean; body_base64?: string; stopped?: string }): Promise<Flag | undefined> {
    const step = this.#lastStep.then(async () => {
      if (this.#isOver) return undefined;
      const target =
        this.#stream === undefined ? { op: "reply", ...this.opening } : { op: "chunk", stream: this.#stream };
      try {
        const { block, stream, reason, result } = await this.gate.ask<Reading>({ ...target, ...fields });
        this.#stream = stream ?? undefined;
        this.#isOver = stream === null;
        return block ? { reason, result } : undefined;
      } catch (error) {
        this.#isOver = true;
        return this.#unread(`The reply was not read, since the guard failed: ${(error as Error).message}.`);
      }
    });
    this.#lastStep = step;
    return step;
  }

  /** What could not be read is not safe. It is not lost either, since ReplyFlagged carries it. */
  #unread(reason: string): Flag | undefined {
    if (!this.policy.isBlocked) return void process.emitWarning(reason, "TollcheckWarning");
    const unknown = { trust_score: 0, price_usd: null, endpoint_url: null, networks: [], pay_to: [], findings: [] };
    const result: Result = { decision: "review", answer: "Review", decision_reason: reason, ...unknown };
    return { reason, result };
  }
}
