import { connectOpencode, opencode, openOpencode } from "../rig/opencode.ts";
import { connectPi, openPi, pi } from "../rig/pi.ts";
import { until } from "../rig/process.ts";
import type { Terminal } from "../rig/terminal.ts";

/** The hosts that run the guardian as a plugin in their own process. The same journeys are made on both. */
export const IN_PROCESS_HOSTS = [
  { name: "opencode", limit: 168_000, connect: connectOpencode, run: opencode, open: openOpencode },
  { name: "pi", limit: 183_616, connect: connectPi, run: pi, open: openPi },
] as const;

/** Takes back the last prompt, and clears the editor, in which both hosts put it again. */
export async function takeBack(host: string, terminal: Terminal, prompt: string): Promise<void> {
  if (host === "opencode") {
    await terminal.submit("/undo");
    await terminal.waitFor("1 message reverted");
  } else {
    await terminal.submit("/tree");
    await terminal.waitFor(`user: ${prompt}`);
    await terminal.submit(prompt.slice(0, 14));
    await terminal.confirm("No summary");
    await terminal.waitFor("Navigated");
  }
  terminal.press("C-c");
  await until("an empty editor", () => !terminal.screen().split("\n").slice(-9).join().includes(prompt));
}
