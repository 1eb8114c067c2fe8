import { join } from "node:path";
import { oneLine } from "@context-guardian/core/internal";
import { geminiSettingsFiles, nodeSystem, startProgramSync } from "@context-guardian/hooks/internal";
import { parse } from "jsonc-parser";
import * as z from "zod/mini";
import { commandFor, POWERSHELL, tryHook } from "../checks/hook-trial.ts";
import { checkVersion } from "../checks/version.ts";
import { attempt, type Finding, fail, ok } from "../finding.ts";
import { checkHostVersion } from "../host-version.ts";
import { EXTENSION } from "./places.ts";
import { GEMINI_CLI } from "./program.ts";
import { checkRecallPolicy } from "./recall-policy.ts";

const DEADLINE = 120_000;

export async function diagnose(cli: string): Promise<Finding[]> {
  const reinstall = `Run: ${cli} install --host gemini`;
  const host = await checkHostVersion(GEMINI_CLI);
  if (host[0]?.verdict === "fail") return host;
  return [...host, ...(await attempt("Plugin", reinstall, () => checkExtension(reinstall)))];
}

async function checkExtension(reinstall: string): Promise<Finding[]> {
  const ours = listExtensions().find(({ name }) => name === EXTENSION);
  if (!ours) return [fail("Plugin", "not installed, or not allowed by Gemini CLI's settings", reinstall)];
  if (!ours.isActive) return [fail("Plugin", "disabled here", `Run: gemini extensions enable ${EXTENSION}`)];
  return [
    checkVersion(ours.version, ours.path, reinstall),
    await checkHooks(),
    checkRecallPolicy(reinstall),
    ...(await attempt("Hook run", reinstall, () => tryGeminiHook(ours.path))),
  ];
}

function listExtensions() {
  const args = ["extensions", "list", "--output-format", "json"];
  const { stdout, stderr, status } = startProgramSync("gemini", args, {
    input: "",
    encoding: "utf8",
    timeout: DEADLINE,
  });
  // The list comes on stderr, among any warnings.
  const list = /^\[(?:\]|$[\s\S]*^\])/m.exec(`${stdout}\n${stderr}`)?.[0];
  if (status !== 0 || !list)
    throw new Error(`\`gemini extensions list\` failed: ${oneLine(`${stderr}`, 600)}`);
  const listed = z.object({ name: z.string(), version: z.string(), path: z.string(), isActive: z.boolean() });
  return z.array(listed).parse(JSON.parse(list));
}

async function checkHooks(): Promise<Finding> {
  const schema = z.object({
    hooksConfig: z.object({ enabled: z.optional(z.boolean()), disabled: z.optional(z.array(z.string())) }),
  });
  const off = (key: string, file: string) =>
    fail("Hooks", `"hooksConfig.${key}" turns them off`, `Change it in ${file}.`);
  // The strongest file decides `enabled`, while the lists of all the files are joined.
  let enabled: boolean | undefined;
  for (const file of geminiSettingsFiles(nodeSystem(), process.cwd()).reverse()) {
    const config = schema.safeParse(parse((await nodeSystem().read(file)) ?? "")).data?.hooksConfig;
    enabled ??= config?.enabled;
    if (enabled === false) return off("enabled", file);
    if (config?.disabled?.includes(EXTENSION)) return off("disabled", file);
  }
  return ok("Hooks", "enabled");
}

async function tryGeminiHook(root: string): Promise<Finding> {
  const command = await commandFor(join(root, "hooks/hooks.json"), "AfterTool");
  return tryHook({
    command: command.replace(/\$\{extensionPath\}/, () => root),
    windowsShell: POWERSHELL,
    env: {},
    // Nearly the whole window, which is past any threshold that the settings may give.
    rows: [{ type: "gemini", id: "trial", model: "gemini-2.5-pro", tokens: { input: 1_000_000, output: 1 } }],
    payload: { hook_event_name: "AfterTool" },
  });
}
