import { delimiter, join } from "node:path";
import { geminiApi } from "./gemini-api.ts";
import { type Running, type StartOptions, start } from "./process.ts";
import type { Sandbox } from "./sandbox.ts";
import { type Script, type ScriptedModel, serve } from "./scripted-model.ts";
import { modulesWith } from "./versions.ts";

/** Starts a scripted model, and puts on the sandbox's PATH the pinned Gemini CLI, set up to talk to nothing else. */
export async function connectGemini(
  box: Sandbox,
  script: Script,
  settings = {},
  version?: string,
): Promise<ScriptedModel> {
  const model = await serve(geminiApi, script);
  box.defer(model.close);
  box.write(join(box.home, ".gemini/settings.json"), {
    security: { auth: { selectedType: "gemini-api-key" } },
    privacy: { usageStatisticsEnabled: false },
    telemetry: { enabled: false },
    general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
    ...settings,
  });
  Object.assign(box.env, {
    GEMINI_API_KEY: "dummy",
    GOOGLE_GEMINI_BASE_URL: model.url,
    GEMINI_CLI_TRUST_WORKSPACE: "true",
    GEMINI_CLI_NO_RELAUNCH: "true",
    PATH: join(modulesWith("@google/gemini-cli", version), ".bin") + delimiter + box.env.PATH,
  });
  return model;
}

/** Runs one headless prompt on the real CLI. Naming the model spares the calls of its router. */
export function gemini(
  box: Sandbox,
  prompt: string,
  options: StartOptions & { args?: string[] } = {},
): Running {
  const args = ["--model", "gemini-2.5-pro", "--approval-mode", "yolo", ...(options.args ?? [])];
  return start(box, "gemini", [...args, "--prompt", prompt], options);
}
