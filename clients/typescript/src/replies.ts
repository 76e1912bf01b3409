// Gets every byte of a reply to the guard before the caller has it.
import { type Body, bodyOf, readStart } from "./body.js";
import { ReplyFlagged } from "./errors.js";
import type { Flag, ReplyReader } from "./judges/judge.js";
import type { Reply } from "./transports/transport.js";

// The seller writes the content type, so it decides only when bytes are handed over, and never whether they are read.
const STREAM_TYPE = /^(?:text\/event-stream|application\/(?:x-ndjson|jsonl|json-seq))\b/i;
const TEXT_TYPE = /^text\/|json|xml|yaml|javascript/i;

// A reply that ends within these bounds is judged whole, so the call itself throws. Any other becomes a stream.
const MAX_HELD_TEXT_BYTES = 32 << 20;
const MAX_HELD_BINARY_BYTES = 1 << 20;
const WAIT_FOR_KNOWN_LENGTH_MS = 2000;
const WAIT_FOR_UNKNOWN_LENGTH_MS = 200;

/** Throws ReplyFlagged, or gives a response whose body throws it in place of the piece that completes an order. */
export async function screened<Native>(reply: Reply<Native>, reader: ReplyReader): Promise<Native> {
  const reading = reply.body.isInMemory
    ? readStart(reply.body, Number.POSITIVE_INFINITY)
    : readStart(reply.body, maxHeldBytes(reply), waitMs(reply));
  const { pieces, rest } = await reading.catch(async (error) => {
    await reader.stop({ isCutOff: true });
    throw error;
  });
  const flag = await reader.read(pieces, { isLast: !rest });
  if (flag) throw flagged(flag, reply, pieces, rest);
  return reply.native(bodyOf(pieces, rest && new ScreenedBody(reply, reader, pieces, rest)));
}

class ScreenedBody implements Body {
  /** The guard forgets a stream that the caller has dropped half read. */
  static readonly #dropped = new FinalizationRegistry<ReplyReader>((reader) => void reader.stop({ isCutOff: false }));

  /** For ReplyFlagged. They are let go when they grow too long, so that memory stays flat. */
  #earlier: Uint8Array[] | undefined;
  #length: number;

  constructor(
    private readonly reply: Reply,
    private readonly reader: ReplyReader,
    start: readonly Uint8Array[],
    private readonly source: Body,
  ) {
    this.#earlier = [...start];
    this.#length = start.reduce((length, piece) => length + piece.length, 0);
    ScreenedBody.#dropped.register(this, reader);
  }

  async read(): Promise<Uint8Array | undefined> {
    const piece = await this.source.read().catch(async (error) => {
      await this.reader.stop({ isCutOff: true });
      throw error;
    });
    const pieces = piece ? [piece] : [];
    const flag = await this.reader.read(pieces, { isLast: !piece });
    if (flag) throw flagged(flag, this.reply, [...(this.#earlier ?? []), ...pieces], piece && this.source);

    this.#length += piece?.length ?? 0;
    if (this.#length > maxHeldBytes(this.reply)) this.#earlier = undefined;
    this.#earlier?.push(...pieces);
    return piece;
  }

  cancel(): void {
    void this.reader.stop({ isCutOff: false });
    this.source.cancel();
  }
}

function flagged(flag: Flag, reply: Reply, pieces: Uint8Array[], rest: Body | undefined): ReplyFlagged {
  // An event stream may never end, and would keep the program running.
  if (isLive(reply)) rest?.cancel();
  return new ReplyFlagged(flag.reason, flag.result, reply.native(bodyOf(pieces, isLive(reply) ? undefined : rest)));
}

function isLive(reply: Reply): boolean {
  return STREAM_TYPE.test(reply.header("content-type") ?? "") && reply.header("content-length") === undefined;
}

function waitMs(reply: Reply): number {
  if (isLive(reply)) return 0;
  return reply.header("content-length") === undefined ? WAIT_FOR_UNKNOWN_LENGTH_MS : WAIT_FOR_KNOWN_LENGTH_MS;
}

function maxHeldBytes(reply: Reply): number {
  return TEXT_TYPE.test(reply.header("content-type") ?? "") ? MAX_HELD_TEXT_BYTES : MAX_HELD_BINARY_BYTES;
}
