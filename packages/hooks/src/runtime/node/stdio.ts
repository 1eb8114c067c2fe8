import { readFileSync } from "node:fs";

/** In seconds: the longest pause within a payload, and the longest for all of it. Our hooks' timeout is 60. */
const DEADLINE = { pause: 10, whole: 50 };
const MAX_PAYLOAD = 64 * 1024 * 1024;

export interface JsonPayload {
  value: unknown;
  text: string;
}

/** The JSON object on stdin and its text, as soon as it is whole, whether or not stdin ever closes. */
export async function readPayload(): Promise<JsonPayload> {
  const chunks = startOfStdin();
  return wholePayloadIn(chunks) ?? readRest(chunks);
}

/** The first bytes, which `check.sh` has read. They come as a here-document, which adds a newline, or in a variable. */
function startOfStdin(): Buffer[] {
  const { CONTEXT_GUARDIAN_STDIN_START: descriptor, CONTEXT_GUARDIAN_STDIN_TEXT: text } = process.env;
  delete process.env.CONTEXT_GUARDIAN_STDIN_START;
  delete process.env.CONTEXT_GUARDIAN_STDIN_TEXT;
  if (descriptor) return [readFileSync(Number(descriptor)).subarray(0, -1)];
  return text ? [Buffer.from(text)] : [];
}

function readRest(chunks: Buffer[]): Promise<JsonPayload> {
  const { stdin } = process;
  const giveUp = (seconds: number, why: string) =>
    setTimeout(() => stdin.destroy(new Error(`No whole JSON payload came on stdin: ${why}`)), seconds * 1000);
  const pause = giveUp(DEADLINE.pause, `nothing came for ${DEADLINE.pause} s`);
  const whole = giveUp(DEADLINE.whole, `it took over ${DEADLINE.whole} s`);

  let size = 0;
  return new Promise<JsonPayload | undefined>((resolve, reject) => {
    stdin.on("error", reject).on("end", () => resolve(undefined));
    stdin.on("data", (chunk: Buffer) => {
      pause.refresh();
      chunks.push(chunk);
      size += chunk.length;
      if (size > MAX_PAYLOAD) return reject(new Error("The payload on stdin is over the limit of 64 MB"));
      const payload = wholePayloadIn(chunks);
      if (payload) resolve(payload);
    });
  })
    .then((payload) => payload ?? parse(chunks))
    .finally(() => {
      clearTimeout(pause);
      clearTimeout(whole);
      stdin.destroy();
    });
}

function wholePayloadIn(chunks: Buffer[]): JsonPayload | undefined {
  if (!chunks.at(-1)?.subarray(-8).toString().trimEnd().endsWith("}")) return undefined;
  try {
    return parse(chunks);
  } catch {
    // That brace closed an inner object, and more is to come.
    return undefined;
  }
}

function parse(chunks: Buffer[]): JsonPayload {
  const text = new TextDecoder().decode(Buffer.concat(chunks));
  return { value: JSON.parse(text), text };
}

/** Prints a line. Fails, instead of ending the process, if the host has stopped reading. */
export function print(text: string): Promise<void> {
  return new Promise((resolve, reject) => {
    process.stdout.on("error", reject).write(`${text}\n`, (error) => (error ? reject(error) : resolve()));
  });
}
