import { dirname, join } from "node:path";
import fs from "fs-extra";
import { commandFor, POWERSHELL, tryHook } from "../checks/hook-trial.ts";
import { checkVersion } from "../checks/version.ts";
import { attempt, type Finding, fail, ok } from "../finding.ts";
import { checkHostVersion, supportedVersion } from "../host-version.ts";
import { PLUGIN_ID } from "../plugin-copy.ts";
import { type ListedHook, listHooks } from "./app-server.ts";
import { configPath } from "./places.ts";
import { registration } from "./plugin-commands.ts";
import { CODEX } from "./program.ts";

export const TRUST_STEP = "Start codex and trust context-guardian's, when it asks or under /hooks.";

export async function diagnose(cli: string): Promise<Finding[]> {
  const reinstall = `Run: ${cli} install --host codex`;
  const host = await checkHostVersion(CODEX);
  if (host[0]?.verdict === "fail") return host;
  return [...host, ...(await attempt("Plugin", reinstall, () => checkPlugin(reinstall)))];
}

async function checkPlugin(reinstall: string): Promise<Finding[]> {
  const { plugin } = await registration();
  if (!plugin) return [fail("Plugin", "not installed", reinstall)];
  if (plugin.enabled === false) return [fail("Plugin", `disabled in ${configPath()}`, reinstall)];
  const hooks = (await listHooks()).filter(({ pluginId }) => pluginId === PLUGIN_ID);
  const file = hooks[0]?.sourcePath;
  if (!file) {
    const fix = `See that neither ${configPath()} nor the project's .codex/config.toml switches off hooks or plugins under [features]. ${reinstall}`;
    return [fail("Plugin", "Codex loads none of its hooks", fix)];
  }
  const root = dirname(dirname(file));
  return [
    checkVersion((await fs.readJson(join(root, ".codex-plugin/plugin.json"))).version, root, reinstall),
    checkTrust(hooks),
    ...(await attempt("Hook run", reinstall, () => tryCodexHook(root, file))),
  ];
}

/** Trusting the hooks is the user's act, and so is passing the flag that does without it. */
export async function requireHooks(args: string[]): Promise<void> {
  supportedVersion(CODEX);
  const hooks = (await listHooks()).filter(({ pluginId }) => pluginId === PLUGIN_ID);
  if (!hooks.length)
    throw new Error("Codex loads none of the guardian's hooks. Run: context-guardian install --host codex");
  const trust = checkTrust(hooks);
  if (trust.verdict !== "ok" && !args.includes("--dangerously-bypass-hook-trust"))
    throw new Error(`The guardian's hooks would not run. ${trust.says}. ${trust.fix}`);
}

function checkTrust(hooks: ListedHook[]): Finding {
  const skipped = hooks.filter(
    ({ enabled, trustStatus }) => !enabled || !/^(trusted|managed)$/.test(trustStatus),
  );
  if (!skipped.length) return ok("Hooks", "trusted");
  const reasons = new Set(skipped.map(({ enabled, trustStatus }) => (enabled ? trustStatus : "disabled")));
  return fail(
    "Hooks",
    `Codex skips ${skipped.length} of ${hooks.length}: ${[...reasons].join(", ")}`,
    TRUST_STEP,
  );
}

async function tryCodexHook(root: string, file: string): Promise<Finding> {
  const usage = { input_tokens: 240_000, output_tokens: 1 };
  return tryHook({
    // Codex fills in the braced form itself, which the command for Windows relies on.
    command: (await commandFor(file, "PostToolUse")).replace(/\$\{PLUGIN_ROOT\}/, () => root),
    windowsShell: POWERSHELL,
    env: { PLUGIN_ROOT: root },
    rows: [{ type: "token_usage_record", payload: { usage } }],
    payload: { hook_event_name: "PostToolUse" },
  });
}
