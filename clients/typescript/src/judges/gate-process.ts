import { type ChildProcess, spawn } from "node:child_process";
import type { Socket } from "node:net";
import { createInterface } from "node:readline";
import { SILENCE_MS } from "./judge.js";

const SLICE_BYTES = 256 << 10;
const SIGN_OF_LIFE_MS = 500;

export interface GateRequest {
  op: string;
  payment?: number;
  [field: string]: unknown;
}

interface GateReply {
  id: number;
  error?: string;
  code?: string;
  payment?: number | null;
  /** No reply yet, but a sign of life. */
  working?: boolean;
}

interface Waiting {
  request: GateRequest;
  resolve(reply: unknown): void;
  reject(error: Error): void;
  timer?: NodeJS.Timeout;
  isSilent?: boolean;
}

interface Patience {
  waitsForever?: boolean;
  signal?: AbortSignal;
}

/** `tollcheck gate --stdio`. One that has died is not restarted: a new one would forget what this guard has spent. */
export class GateProcess {
  readonly #child: ChildProcess;
  readonly #waiting = new Map<number, Waiting>();
  /** Requests that were given up on, and that the child may still carry out. */
  readonly #overdue = new Map<number, GateRequest>();
  /** A child that hangs does not notice that its input has closed. */
  readonly #kill = () => void this.#child.kill("SIGKILL");
  #lastId = 0;
  #lastSignOfLifeAt = 0;
  #failure: Error | undefined;

  constructor([program, ...first]: readonly [string, ...string[]]) {
    // Detached, so that a Ctrl-C which the agent survives does not end its guard.
    const child = spawn(program, [...first, "gate", "--stdio"], {
      stdio: ["pipe", "pipe", "inherit"],
      detached: true,
      windowsHide: true,
    });
    this.#child = child;
    child.on("error", ({ code }: NodeJS.ErrnoException) =>
      this.end(`${program} could not be run (${code}): install Tollcheck's Python package, or set \`command\``),
    );
    child.on("close", (code, signal) => this.end(`its process ended with ${signal ?? `exit code ${code}`}`));
    // A write fails only when the child has gone, which the two above report.
    child.stdin.on("error", () => {});
    createInterface({ input: child.stdout }).on("line", (line) => this.#receive(line));
    // Only a request's timer keeps the program alive.
    for (const handle of [child, child.stdin as Socket, child.stdout as Socket]) handle.unref();
  }

  /** Rejects on an error, on the signal, and after a silence unless it `waitsForever`. */
  ask<Reply>(request: GateRequest, { waitsForever, signal }: Patience = {}): Promise<Reply> {
    const id = ++this.#lastId;
    const abort = () => this.#giveUp(id, signal?.reason);
    signal?.addEventListener("abort", abort);
    return new Promise<Reply>((resolve, reject) => {
      if (this.#failure) throw this.#failure;
      signal?.throwIfAborted();
      this.#child.stdin?.write(`${JSON.stringify({ id, ...request })}\n`);
      // If this program was the one that stalled, the reply is in the pipe, and is read before the immediate runs.
      const onSilence = () => {
        waiting.isSilent = true;
        setImmediate(() => waiting.isSilent && this.#giveUp(id, new Error("it did not answer in time")));
      };
      const timer = waitsForever ? undefined : setTimeout(onSilence, SILENCE_MS);
      const waiting: Waiting = { request, resolve: resolve as Waiting["resolve"], reject, timer };
      this.#waiting.set(id, waiting);
    }).finally(() => signal?.removeEventListener("abort", abort));
  }

  /** Fails every request from now on, with this cause. */
  end(cause: string, { isHung = this.#overdue.size > 0 } = {}): void {
    this.#failure ??= new Error(cause);
    for (const id of this.#waiting.keys()) this.#take(id)?.reject(this.#failure);
    this.#child.stdin?.end();
    if (isHung) this.#kill();
    process.off("exit", this.#kill);
  }

  #receive(line: string): void {
    const reply = parsed(line);
    if (!reply) {
      this.end("its process wrote something that is not a reply");
      return;
    }
    if (reply.working) {
      // A child that is busy with thousands of requests cannot speak for each in time, so one speaks for all.
      if (performance.now() - this.#lastSignOfLifeAt < SIGN_OF_LIFE_MS) return;
      this.#lastSignOfLifeAt = performance.now();
      for (const waiting of this.#waiting.values()) keepWaiting(waiting);
      return;
    }
    const waiting = this.#take(reply.id);
    if (!waiting) this.#undoLate(reply);
    else if (reply.error) waiting.reject(new Error(reply.error));
    else waiting.resolve(reply);
    // A queue that moves is no silence, unless it moves only as fast as a locked ledger fails.
    if (reply.code !== "error") for (const [id, later] of this.#waiting) if (id > reply.id) keepWaiting(later);
  }

  #giveUp(id: number, cause: Error): void {
    const waiting = this.#take(id);
    if (!waiting) return;
    if (this.#overdue.size === 0) process.on("exit", this.#kill);
    this.#overdue.set(id, waiting.request);
    waiting.reject(cause);
  }

  /** The payment was refused meanwhile, so what the child has booked for it is given back. */
  #undoLate(reply: GateReply): void {
    const request = this.#overdue.get(reply.id);
    this.#overdue.delete(reply.id);
    if (this.#overdue.size === 0) process.off("exit", this.#kill);
    const payment = reply.payment ?? request?.payment;
    if (payment && request && ["book", "approve", "signed", "resend"].includes(request.op)) {
      this.ask({ op: "cancel", payment }).catch(() => {});
    }
  }

  #take(id: number): Waiting | undefined {
    const waiting = this.#waiting.get(id);
    this.#waiting.delete(id);
    clearTimeout(waiting?.timer);
    return waiting;
  }
}

function keepWaiting(waiting: Waiting): void {
  waiting.isSilent = false;
  waiting.timer?.refresh();
}

function parsed(line: string): GateReply | undefined {
  try {
    const reply = JSON.parse(line);
    // The id is null for a line that was too long, and that request is left to its timer.
    return "id" in reply ? reply : undefined;
  } catch {
    return undefined;
  }
}

/** The bytes in slices that the child reads quickly, so that neither process holds a long body twice. */
export function* base64Slices(pieces: readonly Uint8Array[]): Generator<string> {
  let slice: Uint8Array[] = [];
  let length = 0;
  for (const piece of pieces) {
    for (let start = 0; start < piece.length; start += SLICE_BYTES) {
      const part = piece.subarray(start, start + SLICE_BYTES);
      slice.push(part);
      length += part.length;
      if (length < SLICE_BYTES) continue;
      yield Buffer.concat(slice).toString("base64");
      [slice, length] = [[], 0];
    }
  }
  if (length > 0) yield Buffer.concat(slice).toString("base64");
}
