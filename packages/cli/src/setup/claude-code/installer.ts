import fs from "fs-extra";
import writeFileAtomic from "write-file-atomic";
import * as z from "zod/mini";
import type { Installer, Step } from "../installer.ts";
import { readSettings, writeSettings } from "../settings-file.ts";
import { diagnose } from "./diagnose.ts";
import { type Receipt, statuslineIn, withOurKeys, withoutOurKeys } from "./our-keys.ts";
import { hostCacheDir, PLUGIN_ID, pluginDir, receiptPath, settingsPath } from "./places.ts";
import { hostVersion, register, unregister } from "./plugin-commands.ts";
import { withoutOurStatusline } from "./statusline-command.ts";

export const claudeCode: Installer = {
  name: "claude-code",
  title: "Claude Code",
  pluginDir,
  planInstall,
  planUninstall,
  diagnose,
};

async function planInstall(): Promise<Step[]> {
  const settings = editableSettings();
  const own = withoutOurStatusline(statuslineIn(settings));
  const next = statuslineIn(withOurKeys(settings, pluginDir()));
  const says = [
    `register it with Claude Code ${hostVersion()}, and set these keys in ${settingsPath()}:`,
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
  // Settings can hold API keys.
  writeFileAtomic.sync(receiptPath(), JSON.stringify(receipt), { mode: 0o600 });
  endingWith(installed, current, () => register(pluginDir()));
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
  let text = onFailure;
  try {
    hostCommands();
    text = wanted;
  } finally {
    writeSettings(settingsPath(), text);
  }
}

function editableSettings(): string | null {
  const text = readSettings(settingsPath());
  if (text !== null) fs.accessSync(settingsPath(), fs.constants.W_OK);
  return text;
}

/** Without one, our keys can still be told from the user's. */
function readReceipt(): Receipt | undefined {
  if (!fs.existsSync(receiptPath())) return undefined;
  const schema = z.object({ version: z.literal(1), original: z.nullable(z.string()), installed: z.string() });
  return schema.safeParse(fs.readJsonSync(receiptPath(), { throws: false })).data;
}
