/** In seconds: the longest pause within a payload, and the longest for all of it. Our hooks' timeout is 60. */
const DEADLINE = { pause: 10, whole: 50 };
const MAX_PAYLOAD = 64 * 1024 * 1024;

export interface JsonPayload {
  value: unknown;
  text: string;
}

/** The JSON object on stdin and its text, as soon as it is whole, whether or not stdin ever closes. */
export async function readPayload(): Promise<JsonPayload> {
  const { stdin } = process;
  const giveUp = (seconds: number, why: string) =>
    setTimeout(() => stdin.destroy(new Error(`No whole JSON payload came on stdin: ${why}`)), seconds * 1000);
  const pause = giveUp(DEADLINE.pause, `nothing came for ${DEADLINE.pause} s`);
  const whole = giveUp(DEADLINE.whole, `it took over ${DEADLINE.whole} s`);

  const chunks: Buffer[] = [];
  let size = 0;
  const parse = (): JsonPayload => {
    const text = new TextDecoder().decode(Buffer.concat(chunks));
    return { value: JSON.parse(text), text };
  };
  try {
    return await new Promise((resolve, reject) => {
      stdin.on("error", reject).on("end", () => resolve(Promise.resolve().then(parse)));
      stdin.on("data", (chunk: Buffer) => {
        pause.refresh();
        chunks.push(chunk);
        size += chunk.length;
        if (size > MAX_PAYLOAD) return reject(new Error("The payload on stdin is over the limit of 64 MB"));
        if (!chunk.subarray(-8).toString().trimEnd().endsWith("}")) return;
        try {
          resolve(parse());
        } catch {
          // That brace closed an inner object, and more is to come.
        }
      });
    });
  } finally {
    clearTimeout(pause);
    clearTimeout(whole);
    stdin.destroy();
  }
}

/** Prints a line. Fails, instead of ending the process, if the host has stopped reading. */
export function print(text: string): Promise<void> {
  return new Promise((resolve, reject) => {
    process.stdout.on("error", reject).write(`${text}\n`, (error) => (error ? reject(error) : resolve()));
  });
}
