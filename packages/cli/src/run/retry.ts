import { setTimeout as sleep } from "node:timers/promises";
import { formatAge } from "@context-guardian/core/internal";
import type { TurnResult } from "@context-guardian/hooks/internal";
import type { Ending } from "./events.ts";
import type { RunHost } from "./hosts.ts";
import type { Progress } from "./progress.ts";
import type { Run } from "./run.ts";

/** In seconds. The host has already retried for some minutes when it reports the error. */
const WAIT = { first: 2, factor: 3, longest: 30 * 60, forUsageLimit: 6 * 60 * 60, forUnknownLimit: 5 * 60 };

export function noteUsageLimit(host: RunHost, { limitedUntil = 0 }: TurnResult): void {
  host.limitedUntil = limitedUntil > Date.now() ? limitedUntil : Date.now() + WAIT.forUnknownLimit * 1000;
}

/** Waits after a temporary error, and until the host's usage limit is over; or says why that is not worth it. */
export async function waitToRetry(
  run: Run,
  progress: Progress,
  reason: string,
  { limitedUntil }: RunHost,
): Promise<Ending | undefined> {
  const { maxRetries } = run.limits;
  const attempt = ++progress.retries;
  if (attempt > maxRetries)
    return { outcome: "failed", reason: `Still failing after --max-retries ${maxRetries}. ${reason}` };
  const toReset = Math.ceil((limitedUntil - Date.now()) / 1000);
  if (toReset > WAIT.forUsageLimit)
    return {
      outcome: "failed",
      reason: `The usage limit lasts another ${formatAge(toReset * 1000)}. ${reason}`,
    };

  const seconds = Math.max(toReset, Math.min(WAIT.first * WAIT.factor ** (attempt - 1), WAIT.longest));
  run.emit({ type: "wait", seconds, attempt, reason: await progress.mask(reason) });
  await sleep(seconds * 1000, undefined, { signal: run.signal });
  return undefined;
}
