import { setTimeout as sleep } from "node:timers/promises";
import { formatAge, ourPrompt, reportOf, STATUS_RULE } from "@context-guardian/core/internal";
import { checkForNewHandoff, sendEvent } from "@context-guardian/hooks/internal";
import type { Ending } from "./events.ts";
import type { Result } from "./stream.ts";
import { type Context, type Run, runTurn, sessionOfRun } from "./turn.ts";

/** A task's ending, with the agent's last message. */
export type Closing = Ending & { message?: string };

const ASK = ourPrompt(
  `Your turn ended without a status, and nobody is at the keyboard. If work is left, carry on with it. ${STATUS_RULE}`,
);
const RETRY = ourPrompt(
  "The last request failed because the service was busy. Carry on from where you were.",
);

/** In seconds. The host has retried for some minutes by then. */
const WAIT = { first: 2, factor: 3, longest: 30 * 60, forReset: 6 * 60 * 60 };

/** Runs one context to its end. Undefined means that the task goes on in a fresh one. */
export async function runContext(run: Run, context: Context): Promise<Closing | undefined> {
  const costBefore = run.totals.cost;
  let [prompt, asked, retries] = [context.prompt, false, 0];
  for (let isFirst = true; ; isFirst = false) {
    const { result, responded, limitedUntil } = await runTurn(run, context, prompt, isFirst, costBefore);
    const { text, failure } = result;
    const status = failure ? undefined : reportOf(text);
    if (status?.report === "done") return { outcome: "done", reason: null, message: text };
    if (status) return blocked(status.why || "The agent gave no reason.", result);
    if (failure === "other") return { outcome: "failed", reason: text };
    if (failure === "budget" || isSpent(run)) return spent(run);

    if (failure === "busy") {
      retries = responded ? 1 : retries + 1;
      const gaveUp = await waitOut(run, retries, text, limitedUntil);
      if (gaveUp) return gaveUp;
      prompt = RETRY;
      continue;
    }

    const verdict = await rotation(context, failure === "full");
    if (verdict === "rotate") return undefined;
    if (verdict === "halt")
      return {
        outcome: "noProgress",
        reason: "The last context did no work, or saved the same handoff again.",
      };
    if (asked) return blocked("The agent ended its turn twice with neither a status nor a handoff.", result);
    run.emit({ type: "ask", context: context.number });
    [prompt, asked] = [ASK, true];
  }
}

export function isSpent({ limits, totals }: Run): boolean {
  return totals.cost >= (limits.maxCost ?? Infinity);
}

export function spent({ limits }: Run): Ending {
  return { outcome: "maxCost", reason: `It reached --max-cost ${limits.maxCost}.` };
}

function blocked(why: string, { text, denied }: Result): Closing {
  const hint = denied.length ? ` (Not permitted: ${denied.join(", ")}. See --allowedTools.)` : "";
  return { outcome: "blocked", reason: why + hint, message: text };
}

async function waitOut(run: Run, attempt: number, reason: string, until = 0): Promise<Ending | undefined> {
  if (attempt > run.limits.maxRetries)
    return {
      outcome: "failed",
      reason: `Still refused after --max-retries ${run.limits.maxRetries}. ${reason}`,
    };
  const toReset = Math.ceil((until - Date.now()) / 1000);
  if (toReset > WAIT.forReset)
    return {
      outcome: "failed",
      reason: `The usage limit lasts another ${formatAge(toReset * 1000)}. ${reason}`,
    };
  const seconds = Math.max(toReset, Math.min(WAIT.first * WAIT.factor ** (attempt - 1), WAIT.longest));
  run.emit({ type: "wait", seconds, attempt, reason });
  await sleep(seconds * 1000, undefined, { signal: run.signal });
  return undefined;
}

/** What the machine makes of a turn that ended with no status. */
async function rotation({ session }: Context, isFull: boolean): Promise<string | undefined> {
  const guarded = await sessionOfRun(session);
  if (!guarded)
    throw new Error(
      "Claude Code did not run the plugin's hooks. Is disableAllHooks or allowManagedHooksOnly set?",
    );
  await checkForNewHandoff(guarded);
  const { effects } = await sendEvent(guarded, { type: "turnEnded", unattended: true, full: isFull });
  return effects.find(({ type }) => type === "rotate" || type === "halt")?.type;
}
