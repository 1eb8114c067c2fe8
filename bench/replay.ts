import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { DEFAULT_POLICY, INITIAL_SNAPSHOT, isDue, step, tokensInText } from "@context-guardian/core/internal";
import type { Figure } from "./figure.ts";

/** One line of a climbs file: a context from its start to its end. */
interface Climb {
  end: "auto" | "manual" | "open";
  window: number;
  compactsAt: number;
  steps: Array<[input: number, output: number, charactersAfter: number, calledTool: 0 | 1]>;
}

/** The number of responses that come after the machine first asks for a handoff, or undefined if it never does. */
function notice({ steps }: Climb, limit: number, withPending: boolean): number | undefined {
  let snapshot = INITIAL_SNAPSHOT;
  for (const [i, [used, output, characters, calledTool]] of steps.entries()) {
    const seen = {
      at: i,
      reading: { used, pending: withPending ? output + tokensInText(characters) : 0, limit },
    };
    // After a response without tools, the next chance to speak is the next prompt, if one came.
    if (!calledTool && i === steps.length - 1) break;
    ({ snapshot } = step(
      snapshot,
      calledTool ? { type: "step", ...seen } : { type: "prompt", typed: true, ...seen },
      DEFAULT_POLICY,
    ));
    if (isDue(snapshot.state)) return steps.length - 1 - i;
  }
  return undefined;
}

/** Replays recorded climbs through the machine, beside the common rule of warning at 85% of the window. */
export async function replay(file: string | undefined): Promise<Figure[]> {
  if (!file) {
    console.log("  skipped: name a climbs file with --climbs FILE");
    return [];
  }
  const text = new TextDecoder().decode(readFileSync(resolve(process.env.INIT_CWD ?? "", file)));
  const climbs = text.split("\n").flatMap((line) => (line.trim() ? (JSON.parse(line) as Climb) : []));
  const compacted = climbs.filter(({ end }) => end === "auto");
  const others = climbs.filter(({ end }) => end !== "auto");
  const score = (noticeOf: (climb: Climb) => number | undefined) => ({
    warned: compacted.filter((climb) => (noticeOf(climb) ?? 0) >= 3).length,
    asked: others.filter((climb) => noticeOf(climb) !== undefined).length,
  });
  const ours = score((climb) => notice(climb, climb.compactsAt, true));
  const byWindow = score((climb) => notice(climb, climb.window, false));
  const mostAsked = Math.round((others.length * 26) / 139);
  return [
    {
      name: "compactions with notice of 3 responses or more",
      measured: `${ours.warned} of ${compacted.length}`,
      baseline: `85% of the window, ${byWindow.warned}`,
      target: "all",
      met: ours.warned === compacted.length,
    },
    {
      name: "other climbs in which a handoff was asked for",
      measured: `${ours.asked} of ${others.length}`,
      baseline: `85% of the window, ${byWindow.asked}`,
      target: `at most ${mostAsked}`,
      met: ours.asked <= mostAsked,
    },
  ];
}
