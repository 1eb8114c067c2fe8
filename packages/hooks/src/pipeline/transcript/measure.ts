import type { Limit } from "@context-guardian/core/internal";
import type { AgentContext } from "../../state/context.ts";
import { chooseLimit } from "../../state/learned-limits.ts";
import { type Measurement, windowAround } from "../../state/measurement.ts";
import { withConfiguredLimit } from "../limits/configured.ts";
import type { Tail } from "./tail.ts";

/** What an adapter has found out, beside the transcript's tail. */
export interface Findings
  extends Pick<Measurement, "window" | "model" | "stepId" | "compactedAt" | "compactedFrom" | "surcharge"> {
  /** Best first, as for `bestLimit`. */
  limits: [Limit, ...Limit[]];
  /** Tokens of the payload's prompt or result, which these hosts put in the transcript only after the hook. */
  added: number;
  canRotate: boolean;
}

/** Either host's system prompt and tools, roughly. */
const OVERHEAD = 10_000;

export async function measureOf(context: AgentContext, tail: Tail, findings: Findings): Promise<Measurement> {
  const { limits, added, canRotate, ...rest } = findings;
  const { surcharge = 0 } = rest;
  const used = tail.response?.used ?? null;
  const {
    limit: standing,
    unlearned,
    learning,
  } = await chooseLimit(context, {
    model: rest.model,
    limits,
    highestCount: (used ?? 0) + surcharge,
    mayBeOverrun: true,
  });
  const limit = withConfiguredLimit(standing, context.policy);
  const pending = (tail.response?.output ?? 0) + tail.tokensSince + added + surcharge;
  const window = windowAround(standing, rest.window);
  return {
    ...rest,
    window,
    limit,
    unlearned,
    learning,
    knownLimit: rest.model ? { ...standing, window: window.tokens } : undefined,
    failedWrites: tail.failedWrites,
    replies: tail.replies,
    reading: {
      used,
      pending,
      added,
      overhead: OVERHEAD,
      limit: limit.tokens,
      atLimit: limit.atLimit,
      canRotate,
    },
  };
}
