import { Journal, memoryStore, printable } from "@context-guardian/core/internal";
import { maskSecrets } from "@context-guardian/hooks/internal";

export type MaskText = (text: string) => Promise<string>;

/**
 * Masks secrets, and remembers each for the rest of the run, so that it is masked in other words too.
 * @param known Texts whose secrets may turn up before they are masked themselves, such as the check's command.
 */
export async function createMask(known: string[]): Promise<MaskText> {
  const journal = new Journal({ store: memoryStore(), key: "run", mask: maskSecrets });
  for (const text of known) await journal.maskAndRemember(text);
  return (text) => journal.maskAndRemember(printable(text));
}
