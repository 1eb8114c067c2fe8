import type { Limit } from "@context-guardian/core/internal";
import { parse } from "smol-toml";
import type { Findings } from "../confined/measure.ts";
import { withConfiguredWindow } from "../guard/configured-limit.ts";
import type { Guarded } from "../guard/context.ts";
import { hostSettings } from "../guard/host-settings.ts";
import { join } from "../path.ts";
import type { System } from "../system.ts";

/** Codex reports this share of the model's window, and compacts at the other. */
const SHARE = { reported: 0.95, compacted: 0.9 };
const USUAL_WINDOW = 272_000;
const KEY = "model_auto_compact_token_limit";

export function codexHome({ env, home }: Pick<System, "env" | "home">): string {
  return env.CODEX_HOME || join(home, ".codex");
}

/** `reported` is the rollout's `model_context_window`. */
export async function findLimits(
  guarded: Guarded,
  reported: number | undefined,
): Promise<Pick<Findings, "window" | "limits">> {
  const window = withConfiguredWindow(
    reported
      ? { tokens: Math.round(reported / SHARE.reported), source: "host" }
      : { tokens: USUAL_WINDOW, source: "assumed" },
    guarded.policy,
  );
  const at = (tokens: number, source: Limit["source"]): Limit => ({ tokens, atLimit: "compacts", source });
  const usual = Math.floor(window.tokens * SHARE.compacted);
  const lowered = Math.min(usual, await configuredLimit(guarded));
  return {
    window,
    limits: [at(lowered, window.source === "assumed" ? "assumed" : "predicted"), at(usual, "revised")],
  };
}

/** The rollout does not hold it. Codex ignores an untrusted project's file, so the lowest is the safe guess. */
async function configuredLimit({ system, session }: Guarded): Promise<number> {
  const folders = [codexHome(system), join(session.project, ".codex"), join(session.cwd, ".codex")];
  const files = [...new Set(folders)].map((folder) => join(folder, "config.toml"));
  const values = await hostSettings(system, files, KEY, (text) => parse(text)[KEY]);
  return Math.min(...values);
}
