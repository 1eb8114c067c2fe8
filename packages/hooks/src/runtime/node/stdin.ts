import { readSync } from "node:fs";

const DEADLINE = 3000;
const MAX_PAYLOAD = 64 * 1024 * 1024;
const CHUNK = 64 * 1024;

interface PipeBinding {
  Pipe: new (type: number) => { open(fd: number): number };
}

/**
 * Makes reads of stdin return at once, so that we can keep a deadline. `process.stdin` does it in this same
 * way, but loads `stream` and `net` first, which adds a sixth to the run time of a hook.
 */
function unblockStdin(): void {
  try {
    const { Pipe } = (process as unknown as { binding(name: string): PipeBinding }).binding("pipe_wrap");
    new Pipe(0).open(0);
  } catch {
    // Reads will block, and the host's timeout is the deadline.
  }
}

/** The JSON object on stdin and its text, as soon as it is whole, whether or not stdin ever closes. */
export async function readPayload(): Promise<{ value: unknown; text: string }> {
  unblockStdin();
  const chunks: Buffer[] = [];
  let [size, waited] = [0, 0];
  let mayBeWhole = false;
  const parse = () => {
    const text = new TextDecoder().decode(Buffer.concat(chunks));
    return { value: JSON.parse(text) as unknown, text };
  };

  for (;;) {
    const chunk = Buffer.allocUnsafe(CHUNK);
    const length = readSome(chunk);
    if (length === 0) return parse();
    if (length !== undefined) {
      size += length;
      if (size > MAX_PAYLOAD) throw new Error("The payload on stdin is over the limit of 64 MB");
      chunks.push(chunk.subarray(0, length));
      mayBeWhole = chunk
        .toString("latin1", Math.max(0, length - 8), length)
        .trimEnd()
        .endsWith("}");
      if (length === CHUNK) continue;
    }
    if (mayBeWhole) {
      try {
        return parse();
      } catch {
        mayBeWhole = false;
      }
    }
    if (length !== undefined) continue;
    if (waited >= DEADLINE)
      throw new Error(`No whole JSON payload came on stdin within ${DEADLINE / 1000} s`);
    const pause = waited < 50 ? 1 : 10;
    await new Promise((resolve) => setTimeout(resolve, pause));
    waited += pause;
  }
}

/** The number of bytes read: zero at the end, undefined if none have come yet. */
function readSome(buffer: Buffer): number | undefined {
  try {
    return readSync(0, buffer);
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === "EAGAIN") return undefined;
    if (code === "EOF") return 0;
    throw error;
  }
}
