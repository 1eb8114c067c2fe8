import { setTimeout as sleep } from "node:timers/promises";
import { formatAge } from "@context-guardian/core/internal";
import type { Ending } from "./events.ts";
import type { Run } from "./run.ts";
import type { Turn } from "./turn.ts";

/** In seconds. The host has already retried for some minutes when it reports the error. */
const WAIT = { first: 2, factor: 3, longest: 30 * 60, forUsageLimit: 6 * 60 * 60 };

/** Waits after a temporary error, or says why it is not worth waiting. */
export async function waitToRetry(
  run: Run,
  attempt: number,
  { result, limitedUntil = 0 }: Turn,
): Promise<Ending | undefined> {
  const { maxRetries } = run.limits;
  const reason = result.text;
  if (attempt > maxRetries)
    return { outcome: "failed", reason: `Still failing after --max-retries ${maxRetries}. ${reason}` };
  const toReset = Math.ceil((limitedUntil - Date.now()) / 1000);
  if (toReset > WAIT.forUsageLimit)
    return {
      outcome: "failed",
      reason: `The usage limit lasts another ${formatAge(toReset * 1000)}. ${reason}`,
    };

  const seconds = Math.max(toReset, Math.min(WAIT.first * WAIT.factor ** (attempt - 1), WAIT.longest));
  run.emit({ type: "wait", seconds, attempt, reason });
  await sleep(seconds * 1000, undefined, { signal: run.signal });
  return undefined;
}
