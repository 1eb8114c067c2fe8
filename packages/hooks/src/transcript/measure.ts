import { bestLimit, type Limit } from "@context-guardian/core/internal";
import { withConfiguredLimit } from "../limits/configured.ts";
import type { Measurement } from "../pipeline/host.ts";
import type { AgentContext } from "../sessions/context.ts";
import type { KnownLimit } from "../sessions/session.ts";
import type { Tail } from "./tail.ts";

export interface StepMeasure extends Measurement {
  /** The same for every tool of one response. */
  stepId: string | undefined;
  /** The limit without the config's, to be recorded for the session. */
  known: KnownLimit;
  failedWrites: string[];
}

/** What an adapter has found out, beside the transcript's tail. */
export interface Findings extends Pick<StepMeasure, "window" | "model" | "stepId"> {
  /** Best first, as for `bestLimit`. */
  limits: [Limit, ...Limit[]];
  /** Tokens of the payload's prompt or result, which these hosts put in the transcript only after the hook. */
  added: number;
  canRotate: boolean;
}

/** Either host's system prompt and tools, roughly. */
const OVERHEAD = 10_000;

export function measureOf({ policy }: AgentContext, tail: Tail, findings: Findings): StepMeasure {
  const { limits, added, canRotate, ...rest } = findings;
  const used = tail.response?.used ?? null;
  const standing = bestLimit(limits, used ?? 0);
  const limit = withConfiguredLimit(standing, policy);
  const pending = (tail.response?.output ?? 0) + tail.tokensSince + added;
  const window: Measurement["window"] =
    standing.tokens > rest.window.tokens ? { tokens: standing.tokens, source: "revised" } : rest.window;
  return {
    ...rest,
    window,
    limit,
    known: { ...standing, window: window.tokens },
    failedWrites: tail.failedWrites,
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
