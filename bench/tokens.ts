import { formatCount, tokensInText } from "@context-guardian/core/internal";
import { handoff, heard, play, save, work } from "../e2e/rig/agent.ts";
import { claude, connectModel } from "../e2e/rig/claude.ts";
import { createSandbox } from "../e2e/rig/sandbox.ts";
import type { Request } from "../e2e/rig/scripted-model.ts";
import type { Figure } from "./figure.ts";

const LIMIT = 167_000;
/** Longer than a record can be, as the prompts and replies of a real session usually are. */
const TASK = "Move the cart to the new pricing service, and keep the old totals. ".repeat(800);

/** The record, or each of its parts. */
const RECORD = /\[context-guardian\] (?:Part|The context was)[\s\S]*?\[context-guardian:restore\]/g;

/** One climb on the real Claude Code, in which the agent obeys the first request, up to its compaction. */
async function climb(plugin?: null): Promise<Request[]> {
  const box = createSandbox();
  try {
    const moves = [
      work(20_000),
      work(130_000),
      work(145_000),
      save(146_000, handoff("BENCH")),
      work(168_000),
    ];
    const { requests } = await connectModel(box, play(plugin === null ? [] : moves));
    await claude(box, TASK, { plugin });
    return requests.filter(({ kind }) => kind === "main");
  } finally {
    await box.dispose();
  }
}

/** With the frame that the host puts around a hook's answer. */
function lastMessageIn(text: string): string {
  const marker = text.lastIndexOf("[context-guardian:");
  return text.slice(text.lastIndexOf("<system-reminder>", marker), text.indexOf("]", marker) + 1);
}

/** What the plugin adds to the requests of one climb. A scripted model counts no tokens, so they are estimated. */
export async function tokens(): Promise<Figure[]> {
  const [[bare], guarded] = [await climb(null), await climb()];
  const sizeOf = (kinds: RegExp) =>
    guarded
      .filter((request) => kinds.test(heard(request)))
      .map(({ latest }) => lastMessageIn(latest).length)
      .reduce((sum, size) => sum + size);
  const parts = {
    "standing text, in every request": (guarded[0]?.size ?? Number.NaN) - (bare?.size ?? Number.NaN),
    "reminders that are obeyed: heads-up, request, saved": sizeOf(/^(headsUp|due|saved)$/),
    "a full record": guarded.at(-1)?.latest.match(RECORD)?.join("").length ?? Number.NaN,
  };
  const all = Object.values(parts).reduce((sum, size) => sum + size);
  return Object.entries({ ...parts, "all three": all }).map(([name, characters]) => ({
    name,
    measured: `${formatCount(characters)} characters, about ${formatCount(tokensInText(characters))} tokens`,
    baseline: `a limit of ${formatCount(LIMIT)}: ${((100 * tokensInText(characters)) / LIMIT).toFixed(1)}%`,
  }));
}
