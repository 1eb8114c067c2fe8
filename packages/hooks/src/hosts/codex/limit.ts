import type { Limit } from "@context-guardian/core/internal";
import { withConfiguredWindow } from "../../pipeline/limits/configured.ts";
import type { Findings } from "../../pipeline/transcript/measure.ts";
import type { AgentContext } from "../../state/context.ts";
import { compactionSettings } from "./settings.ts";

/** Codex reports this share of the model's window, and compacts at the other. */
const SHARE = { reported: 0.95, compacted: 0.9 };
const USUAL_WINDOW = 272_000;

export interface CodexLimits extends Pick<Findings, "window" | "limits"> {
  /** Where Codex compacts even in the middle of a turn. */
  midTurn: number;
}

/** `reported` is the rollout's `model_context_window`. */
export async function findLimits(context: AgentContext, reported: number | undefined): Promise<CodexLimits> {
  const window = withConfiguredWindow(
    reported
      ? { tokens: Math.round(reported / SHARE.reported), source: "host" }
      : { tokens: USUAL_WINDOW, source: "assumed" },
    context.policy,
  );
  const at = (tokens: number, source: Limit["source"]): Limit => ({ tokens, atLimit: "compacts", source });
  const settings = await compactionSettings(context);
  const usual = Math.floor(window.tokens * SHARE.compacted);
  const midTurn = Math.min(usual, settings.limit);
  // Any turn may end at any step, so this is the limit until a long one has run past it.
  const afterTurn = Math.ceil((Math.round(window.tokens * SHARE.reported) * settings.postTurnPercent) / 100);
  const first = at(Math.min(midTurn, afterTurn), window.source === "assumed" ? "assumed" : "predicted");
  return { window, midTurn, limits: [first, at(midTurn, "revised"), at(usual, "revised")] };
}
