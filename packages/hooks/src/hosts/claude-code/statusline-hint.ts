import { readSettingsText } from "../../pipeline/limits/host-settings.ts";
import { join } from "../../runtime/path.ts";
import type { AgentContext } from "../../state/context.ts";
import { markAt } from "../../state/files.ts";
import { statePath } from "../../state/folder.ts";
import { configDir, settingsFiles } from "./settings.ts";

const BUNDLE = "dist/context-guardian.cjs";

/** A plugin cannot set the statusline. So a user who installed ours with /plugin is told how, one time only. */
export async function hintAtStatusline({ system, session, warnings }: AgentContext): Promise<void> {
  const { CLAUDE_PLUGIN_ROOT: root, CLAUDE_CODE_ENTRYPOINT: entry = "cli" } = system.env;
  // A headless run shows it to few, so it does not use up the hint of the terminal.
  const hinted = markAt(
    system,
    statePath(system, entry === "cli" ? "hinted-statusline" : "hinted-statusline-headless"),
  );
  if (!root || (await hinted.isSet())) return;

  const files = await settingsFiles(system, session.cwd);
  const texts = await Promise.all(files.map((file) => readSettingsText(system, file).catch(() => undefined)));
  const settings = texts.join("\n");
  const isInstalled = settings.includes('"context-guardian@');
  if (!isInstalled || /context-guardian\S*\s+statusline\b/.test(settings)) return;
  if (!(await hinted.set())) return;

  // The plugin's own folder has the version in its path. The marketplace's clone stays in one place.
  const clone = join(configDir(system), "plugins/marketplaces/context-guardian", BUNDLE);
  const bundle = (await system.stat(clone)) ? clone : join(root, BUNDLE);
  const command = `node '${bundle.replaceAll("'", "'\\''")}' statusline`;
  warnings.push({
    topic: "statusline",
    text: `To see the context gauge in your statusline, add this to ${files[0]}: "statusLine": ${JSON.stringify({ type: "command", command })}`,
  });
}
