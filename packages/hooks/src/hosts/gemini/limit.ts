import type { Limit } from "@context-guardian/core/internal";
import { parse } from "jsonc-parser";
import { withConfiguredWindow } from "../../pipeline/limits/configured.ts";
import { hostSettings } from "../../pipeline/limits/host-settings.ts";
import type { Findings } from "../../pipeline/transcript/measure.ts";
import type { AgentContext } from "../../state/context.ts";
import { geminiSettingsFiles } from "./settings.ts";

/** Gemini CLI reports no window. These are the ones that it takes, whatever the model really has. */
const WINDOWS = { usual: 1_048_576, gemma4: 256_000 };
const USUAL_THRESHOLD = 0.5;
const KEY = "compressionThreshold";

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

/**
 * Gemini CLI ignores an untrusted project's file, and a system file that others than root can write. So these may
 * only lower the user's figure.
 */
async function thresholdOf({ system, session }: AgentContext): Promise<number> {
  const [defaults, user, ...stronger] = geminiSettingsFiles(system, session.cwd);
  const read = (files: string[]) => hostSettings(system, files, KEY, (text) => parse(text)?.model?.[KEY]);
  const [own = USUAL_THRESHOLD] = await read([user, defaults]);
  return Math.min(own, ...(await read(stronger)));
}
