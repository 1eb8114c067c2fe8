import { Journal, maskCommonSecrets, memoryStore } from "@context-guardian/core/internal";
import { type Figure, median, ratio } from "./figure.ts";

const OUTPUT = "src/auth/token.ts:41: const key = await readKey(config.passwordFile); // see 9fceb02d0ae5\n";
const passwordOf = (i: number) => `${((i + 1) * 2654435761).toString(36)}-Kite${i}`;

/** What masking adds to storing a journal, and what the values that it remembers add to that. */
export async function masking(): Promise<Figure[]> {
  const [plain, small, large, remembering] = [
    await timeToStore(2, 0, (text) => text),
    await timeToStore(0.5, 0),
    await timeToStore(2, 0),
    await timeToStore(2, 1000),
  ];
  return [
    ratio("storing 2 MB, masked", large, ["not masked", plain]),
    ratio("four times as much text", large, ["0.5 MB", small], 5),
    ratio("with 1,000 remembered values", remembering, ["none", large], 2),
  ];
}

async function timeToStore(megabytes: number, values: number, mask = maskCommonSecrets): Promise<number> {
  const text = OUTPUT.repeat(40);
  const replies = Array.from({ length: (megabytes * 9e5) / text.length }, (_, i) => ({
    type: "reply" as const,
    at: i + 2,
    text: `${i} ${text}`,
  }));
  const told = Array.from({ length: values }, (_, i) => `DB_PASSWORD=${passwordOf(i)}`).join("\n");
  const samples: number[] = [];
  for (let round = 0; round < 5; round++) {
    const journal = new Journal({ store: memoryStore(), key: "a", mask });
    await journal.append([{ type: "prompt", at: 1, text: told }]);
    const start = process.cpuUsage();
    await journal.append(replies);
    samples.push(process.cpuUsage(start).user / 1000);
  }
  return median(samples);
}
