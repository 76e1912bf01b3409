import type { Readable } from "node:stream";

/** A reply's bytes, whichever kind of stream they come in. */
export interface Body {
  /** The library has already read all of it. */
  isInMemory?: boolean;
  /** The next piece, or undefined at the end. */
  read(): Promise<Uint8Array | undefined>;
  /** Never throws. */
  cancel(): void;
}

export interface Start {
  pieces: Uint8Array[];
  /** Undefined if the pieces are the whole body. */
  rest?: Body;
}

export function bodyOf(pieces: readonly Uint8Array[], rest?: Body): Body {
  const left = pieces.toReversed();
  return { isInMemory: !rest, read: async () => left.pop() ?? rest?.read(), cancel: () => rest?.cancel() };
}

export function webBody(stream: ReadableStream<Uint8Array>): Body {
  let reader: ReadableStreamDefaultReader<Uint8Array> | undefined;
  return {
    async read() {
      reader ??= stream.getReader();
      return (await reader.read()).value;
    },
    cancel: () => void (reader ?? stream).cancel().catch(() => {}),
  };
}

export function nodeBody(stream: Readable): Body {
  // An error between two reads would otherwise end the program. The next read reports it.
  stream.on("error", () => {});
  const pieces = stream[Symbol.asyncIterator]();
  return {
    async read() {
      const { value } = await pieces.next();
      return typeof value === "string" ? Buffer.from(value) : value;
    },
    cancel: () => void stream.destroy(),
  };
}

/** It reads only when its reader asks, so a slow reader slows the seller down and nothing piles up. */
export function webStreamOf(body: Body): ReadableStream<Uint8Array> {
  async function pull(controller: ReadableStreamDefaultController<Uint8Array>): Promise<void> {
    const piece = await body.read();
    if (piece) controller.enqueue(piece);
    else controller.close();
  }
  return new ReadableStream({ pull, cancel: () => body.cancel() }, { highWaterMark: 0 });
}

/** Reads until the body ends, more than `maxBytes` have come, or `waitMs` have passed. */
export async function readStart(body: Body, maxBytes: number, waitMs?: number): Promise<Start> {
  let timer: NodeJS.Timeout | undefined;
  const timeout = new Promise<"late">((resolve) => {
    if (waitMs !== undefined) timer = setTimeout(resolve, waitMs, "late");
  });
  const pieces: Uint8Array[] = [];
  try {
    for (let length = 0; length <= maxBytes; ) {
      const reading = body.read();
      const piece = await Promise.race([timeout, reading]);
      if (piece === undefined) return { pieces };
      if (piece === "late") return { pieces, rest: resumed(reading, body) };
      pieces.push(piece);
      length += piece.length;
    }
    return { pieces, rest: body };
  } finally {
    clearTimeout(timer);
  }
}

/** The body, of which one read is already under way. */
function resumed(reading: Promise<Uint8Array | undefined>, body: Body): Body {
  const pending = [reading];
  return { read: () => pending.pop() ?? body.read(), cancel: () => body.cancel() };
}
