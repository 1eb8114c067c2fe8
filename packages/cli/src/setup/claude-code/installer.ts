import { writingTo } from "@context-guardian/hooks/internal";
import fs from "fs-extra";
import * as z from "zod/mini";
import { writeText } from "../../write.ts";
import { supportedVersion } from "../host-version.ts";
import type { Installer, Step } from "../installer.ts";
import { PLUGIN_ID, removePlugin } from "../plugin-copy.ts";
import { noteLinks, readSettings, writeSettings } from "../settings-file.ts";
import { diagnose } from "./diagnose.ts";
import { GET_GIT_BASH, lacksGitBash, NO_GIT_BASH } from "./git-bash.ts";
import { environmentWith, readLayers } from "./layers.ts";
import { keyOfWrongType, type Receipt, statuslineIn, withOurKeys, withoutOurKeys } from "./our-keys.ts";
import { hostCacheDir, pluginDir, receiptPath, settingsPath } from "./places.ts";
import { register, unregister } from "./plugin-commands.ts";
import { CLAUDE_CODE } from "./program.ts";
import { withoutOurStatusline } from "./statusline-command.ts";
import { transcriptsSinceInstall } from "./transcripts.ts";

export const claudeCode: Installer = {
  name: "claude-code",
  program: CLAUDE_CODE,
  pluginDir,
  marksManualCompactions: true,
  transcriptsSinceInstall,
  planInstall,
  planUninstall,
  diagnose,
  hookEnvironment: async () => environmentWith((await readLayers()).layers),
};

async function planInstall(): Promise<Step[]> {
  const settings = editableSettings();
  const misfit = keyOfWrongType(settings);
  if (misfit) throw new Error(`${settingsPath()}: "${misfit}" must be an object. Correct it or take it out.`);
  const version = supportedVersion(CLAUDE_CODE);
  if (lacksGitBash()) throw new Error(`${NO_GIT_BASH}. ${GET_GIT_BASH}`);
  const own = withoutOurStatusline(statuslineIn(settings));
  const next = statuslineIn(withOurKeys(settings, pluginDir()));
  const says = [
    `register it with Claude Code ${version}, and set these keys in ${settingsPath()}:`,
    "extraKnownMarketplaces: add context-guardian",
    `enabledPlugins: add ${PLUGIN_ID}`,
    next === own ? "statusLine: no change, as it runs context-guardian already" : `statusLine: ${next}`,
    ...(own && next !== own ? [`Your own statusline keeps running, beside ours: ${own}`] : []),
  ];
  return [{ says: says.join("\n"), run: install }];
}

async function install(): Promise<void> {
  // Read again: the question may have been on the screen for a long time.
  const current = editableSettings();
  const installed = withOurKeys(current, pluginDir());
  const receipt: Receipt = { version: 1, original: withoutOurKeys(current, readReceipt()), installed };
  const isFirst = !fs.existsSync(receiptPath()) && receipt.original === current;
  // Settings can hold API keys.
  writeText(receiptPath(), JSON.stringify(receipt), 0o600);
  try {
    endingWith(installed, current, () => register(pluginDir()));
  } catch (error) {
    // The first failure is the one to report, and `uninstall` can finish what this cannot.
    if (isFirst) await takeBack().catch(() => undefined);
    throw error;
  }
}

async function takeBack(): Promise<void> {
  await uninstall();
  for (const step of removePlugin(pluginDir())) await step.run();
}

async function planUninstall(): Promise<Step[]> {
  const settings = readSettings(settingsPath());
  const isInstalled = fs.existsSync(receiptPath()) || withoutOurKeys(settings, undefined) !== settings;
  if (!isInstalled) return [];
  const own = statuslineIn(withoutOurKeys(editableSettings(), readReceipt()));
  const says = [
    `unregister the plugin from Claude Code, and take its keys out of ${settingsPath()}`,
    ...(own ? [`statusLine: ${own}`] : []),
  ];
  return [{ says: says.join("\n"), run: uninstall }];
}

async function uninstall(): Promise<void> {
  const current = editableSettings();
  endingWith(withoutOurKeys(current, readReceipt()), current, unregister);
  await Promise.all([fs.remove(receiptPath()), fs.remove(hostCacheDir())]);
}

/** The host's commands reformat and reorder the whole file, so the user's own text is put back after them. */
function endingWith(wanted: string | null, onFailure: string | null, hostCommands: () => void): void {
  // They also follow only one link, and save over the next.
  const restoreLinks = noteLinks(settingsPath());
  let text = onFailure;
  try {
    hostCommands();
    text = wanted;
  } finally {
    restoreLinks();
    writeSettings(settingsPath(), text);
  }
}

function editableSettings(): string | null {
  const text = readSettings(settingsPath());
  if (text !== null) writingTo(settingsPath(), () => fs.accessSync(settingsPath(), fs.constants.W_OK));
  return text;
}

/** Without one, our keys can still be told from the user's. */
function readReceipt(): Receipt | undefined {
  if (!fs.existsSync(receiptPath())) return undefined;
  const schema = z.object({ version: z.literal(1), original: z.nullable(z.string()), installed: z.string() });
  return schema.safeParse(fs.readJsonSync(receiptPath(), { throws: false })).data;
}
