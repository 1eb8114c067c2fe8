import type { Limit } from "@context-guardian/core/internal";
import { parse } from "smol-toml";
import { withConfiguredWindow } from "../../limits/configured.ts";
import { hostSettings } from "../../limits/host-settings.ts";
import { join } from "../../runtime/path.ts";
import type { System } from "../../runtime/system.ts";
import type { AgentContext } from "../../sessions/context.ts";
import type { Findings } from "../../transcript/measure.ts";

/** Codex reports this share of the model's window, and compacts at the other. */
const SHARE = { reported: 0.95, compacted: 0.9 };
const USUAL_WINDOW = 272_000;
const KEY = "model_auto_compact_token_limit";

export function codexHome({ env, home }: Pick<System, "env" | "home">): string {
  return env.CODEX_HOME || join(home, ".codex");
}

/** `reported` is the rollout's `model_context_window`. */
export async function findLimits(
  context: AgentContext,
  reported: number | undefined,
): Promise<Pick<Findings, "window" | "limits">> {
  const window = withConfiguredWindow(
    reported
      ? { tokens: Math.round(reported / SHARE.reported), source: "host" }
      : { tokens: USUAL_WINDOW, source: "assumed" },
    context.policy,
  );
  const at = (tokens: number, source: Limit["source"]): Limit => ({ tokens, atLimit: "compacts", source });
  const usual = Math.floor(window.tokens * SHARE.compacted);
  const lowered = Math.min(usual, await configuredLimit(context));
  return {
    window,
    limits: [at(lowered, window.source === "assumed" ? "assumed" : "predicted"), at(usual, "revised")],
  };
}

/** The rollout does not hold it. Codex ignores an untrusted project's file, so the lowest is the safe guess. */
async function configuredLimit({ system, session }: AgentContext): Promise<number> {
  const folders = [codexHome(system), join(session.project, ".codex"), join(session.cwd, ".codex")];
  const files = [...new Set(folders)].map((folder) => join(folder, "config.toml"));
  const values = await hostSettings(system, files, KEY, (text) => parse(text)[KEY]);
  return Math.min(...values);
}
