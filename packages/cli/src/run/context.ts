import { reportOf } from "@context-guardian/core/internal";
import { checkForNewHandoff, sendEvent } from "@context-guardian/hooks/internal";
import type { Ending } from "./events.ts";
import type { Progress } from "./progress.ts";
import { ASK_FOR_STATUS, RETRY } from "./prompts.ts";
import { waitToRetry } from "./retry.ts";
import { costLimitEnding, costLimitReached, type Run, type TaskContext } from "./run.ts";
import { openRunSession } from "./session-record.ts";
import type { Result } from "./stream.ts";
import { runTurn } from "./turn.ts";
import { verifyDone } from "./verify.ts";

/** Runs the turns of one context. Undefined means that the task goes on in a fresh one. */
export async function runContext(
  run: Run,
  progress: Progress,
  context: TaskContext,
  firstPrompt: string,
): Promise<Ending | undefined> {
  let [prompt, hasAsked, retries] = [firstPrompt, false, 0];
  for (let isFirst = true; ; isFirst = false) {
    const turn = await runTurn(run, progress, context, { prompt, isFirst });
    const { text, failure } = turn.result;
    if (failure === "other") return { outcome: "failed", reason: text };
    if (failure === "budget") return costLimitEnding(run.limits);

    const status = failure ? undefined : reportOf(text);
    if (status?.report === "blocked") return blocked(status.why || "The agent gave no reason.", turn.result);
    const verdict = status && (await verifyDone(run, progress));
    if (verdict && "outcome" in verdict) return verdict;
    const limit = costLimitReached(run);
    if (limit) return limit;

    if (turn.responded) retries = 0;
    if (verdict) {
      [prompt, hasAsked] = [verdict.prompt, false];
    } else if (failure === "temporary") {
      const gaveUp = await waitToRetry(run, ++retries, turn);
      if (gaveUp) return gaveUp;
      prompt = RETRY;
    } else {
      const decision = await decideRotation(context, failure === "full");
      if (decision === "rotate") return undefined;
      if (decision === "halt") return noProgress(failure === "full");
      if (hasAsked)
        return blocked("The agent ended its turn twice with neither a status nor a handoff.", turn.result);
      run.emit({ type: "ask", context: context.number });
      [prompt, hasAsked] = [ASK_FOR_STATUS, true];
    }
  }
}

function blocked(why: string, { denied }: Result): Ending {
  const tools = [...new Set(denied.map(({ tool }) => tool))].join(", ");
  return {
    outcome: "blocked",
    reason: tools ? `${why} (Not permitted: ${tools}. See --allowedTools.)` : why,
  };
}

function noProgress(isFull: boolean): Ending {
  const reason = isFull
    ? "The context keeps filling up before a new handoff is saved. A prompt or a tool's output may be too large for it."
    : "The last context did no work, or saved the same handoff again.";
  return { outcome: "noProgress", reason };
}

/** Asks the machine what follows a turn that ended with no status. */
async function decideRotation({ session }: TaskContext, isFull: boolean): Promise<string | undefined> {
  const agent = await openRunSession(session);
  if (!agent)
    throw new Error(
      "Claude Code did not run the plugin's hooks. Is disableAllHooks or allowManagedHooksOnly set?",
    );
  await checkForNewHandoff(agent);
  const { effects } = await sendEvent(agent, { type: "turnEnded", unattended: true, full: isFull });
  return effects.find(({ type }) => type === "rotate" || type === "halt")?.type;
}
