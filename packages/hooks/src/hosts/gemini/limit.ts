import type { Limit } from "@context-guardian/core/internal";
import { parse } from "jsonc-parser";
import { withConfiguredWindow } from "../../limits/configured.ts";
import { hostSettings } from "../../limits/host-settings.ts";
import { join } from "../../runtime/path.ts";
import type { System } from "../../runtime/system.ts";
import type { AgentContext } from "../../sessions/context.ts";
import type { Findings } from "../../transcript/measure.ts";

/** Gemini CLI reports no window. These are the ones that it takes, whatever the model really has. */
const WINDOWS = { usual: 1_048_576, gemma4: 256_000 };
const USUAL_THRESHOLD = 0.5;
const KEY = "compressionThreshold";

export function geminiHome({ env, home }: Pick<System, "env" | "home">): string {
  return join(env.GEMINI_CLI_HOME || home, ".gemini");
}

export async function findLimits(
  context: AgentContext,
  model: string | undefined,
): Promise<Pick<Findings, "window" | "limits">> {
  const tokens = model?.startsWith("gemma-4") ? WINDOWS.gemma4 : WINDOWS.usual;
  const window = withConfiguredWindow({ tokens, source: model ? "model" : "assumed" }, context.policy);
  const threshold = await thresholdOf(context);
  const source = window.source === "assumed" ? "assumed" : "predicted";
  const full: Limit = { tokens: window.tokens, atLimit: "refuses", source };
  if (threshold >= 1) return { window, limits: [full] };
  // Compression cuts only at a prompt, so one long turn passes its threshold and runs on until the window is full.
  const compresses: Limit = { tokens: Math.ceil(window.tokens * threshold), atLimit: "compacts", source };
  return { window, limits: [compresses, { ...full, source: "revised" }] };
}

/** Gemini CLI ignores an untrusted project's file, so a project may only lower the user's figure. */
async function thresholdOf({ system, session }: AgentContext): Promise<number> {
  const read = (folder: string) =>
    hostSettings(system, [join(folder, "settings.json")], KEY, (text) => parse(text)?.model?.[KEY]);
  const [own = USUAL_THRESHOLD] = await read(geminiHome(system));
  return Math.min(own, ...(await read(join(session.cwd, ".gemini"))));
}
