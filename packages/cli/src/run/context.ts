import type { TurnResult } from "@context-guardian/hooks/internal";
import type { Ending } from "./events.ts";
import { bestHost } from "./hosts.ts";
import type { Progress } from "./progress.ts";
import { ASK_FOR_STATUS, RETRY } from "./prompts.ts";
import { noteUsageLimit, waitToRetry } from "./retry.ts";
import type { TaskContext } from "./run.ts";
import { costLimitEnding, costLimitReached, type Run } from "./run.ts";
import { decideRotation, hasHandedOff } from "./session-record.ts";
import { runTurn } from "./turn.ts";
import { verifyDone } from "./verify.ts";

/** Runs the turns of one context. Undefined means that the task goes on in a fresh one. */
export async function runContext(
  run: Run,
  progress: Progress,
  context: TaskContext,
  firstPrompt: string,
): Promise<Ending | undefined> {
  const { host } = context;
  for (let [prompt, hasAsked] = [firstPrompt, false]; ; ) {
    const { result, status: said } = await runTurn(run, progress, context, prompt);
    const { text, failure } = result;
    if (failure === "other") return { outcome: "failed", reason: text };
    if (failure === "budget") return costLimitEnding(run.limits);

    // An agent that worked on after its status, until it had to hand off, may not be finished.
    const status = said?.isLatest === false && (await hasHandedOff(context)) ? undefined : said;
    if (status?.report === "blocked")
      return blocked(status.why || "The agent gave no reason.", context, result);
    const verdict = status && (await verifyDone(run, progress, host));
    if (verdict && "outcome" in verdict) return verdict;
    const limit = costLimitReached(run);
    if (limit) return limit;

    if (verdict) {
      [prompt, hasAsked] = [verdict.prompt, false];
    } else if (failure === "temporary" || failure === "usageLimit") {
      if (failure === "usageLimit") noteUsageLimit(host, result);
      const next = failure === "usageLimit" ? bestHost(run.hosts) : host;
      const mustWait = next === host || next.limitedUntil > Date.now();
      const gaveUp = mustWait && (await waitToRetry(run, progress, text, next));
      if (gaveUp) return gaveUp;
      context.metUsageLimit = next !== host;
      if (context.metUsageLimit) return undefined;
      prompt = RETRY;
    } else {
      const decision = await decideRotation(context, failure === "full");
      if (decision === "rotation") return undefined;
      if (decision === "halted") return noProgress(failure === "full");
      if (hasAsked)
        return blocked(
          "The agent ended its turn twice with neither a status nor a handoff.",
          context,
          result,
        );
      run.emit({ type: "ask", context: context.number });
      [prompt, hasAsked] = [ASK_FOR_STATUS, true];
    }
  }
}

function blocked(why: string, { host }: TaskContext, { denied }: TurnResult): Ending {
  const tools = [...new Set(denied.map(({ tool }) => tool))].join(", ");
  return {
    outcome: "blocked",
    reason: tools ? `${why} (Not permitted: ${tools}. ${host.permissionsHint})` : why,
  };
}

function noProgress(isFull: boolean): Ending {
  const reason = isFull
    ? "The context keeps filling up before a new handoff is saved. A prompt or a tool's output may be too large for it."
    : "The last context did no work, or saved the same handoff again.";
  return { outcome: "noProgress", reason };
}
