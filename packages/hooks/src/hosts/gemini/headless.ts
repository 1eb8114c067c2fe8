import { readSettingsText } from "../../pipeline/limits/host-settings.ts";
import { argumentsOf } from "../../runtime/node/processes.ts";
import { dirname, join } from "../../runtime/path.ts";
import type { AgentContext } from "../../state/context.ts";
import { geminiSettingsFiles } from "./settings.ts";

const HEADLESS = /^(?:-p|--prompt(?:=.*)?)$/s;
const INTERACTIVE = /^(?:-i$|--prompt-interactive\b)/;
/** Flags that may allow writing. Their values are not looked at. */
const MAY_ALLOW = /^(?:-y$|--(?:yolo|approval-mode|allowed-tools|policy|admin-policy)\b)/;
const ALLOWS_WRITING = /write_file|WriteFile|auto_?edit|"replace"|toolName\s*=\s*"\*"/i;

/**
 * Headless, Gemini CLI offers only the tools that need no approval, and neither a payload nor the transcript lists
 * them. So this goes by the host's command line and its settings. In doubt it is false.
 */
export async function lacksWriteTool({ system, session }: AgentContext): Promise<boolean> {
  const args = session.pid ? await argumentsOf(session.pid) : [];
  // The words of a prompt may look like flags, so the first such flag decides.
  const isHeadless = HEADLESS.test(args.find((arg) => HEADLESS.test(arg) || INTERACTIVE.test(arg)) ?? "");
  if (!isHeadless || args.some((arg) => MAY_ALLOW.test(arg))) return false;
  const settings = geminiSettingsFiles(system, session.cwd);
  const policies: string[] = [];
  // The system's two files usually share a folder.
  for (const folder of new Set(settings.map((path) => join(dirname(path), "policies"))))
    for (const name of await system.list(folder).catch(() => [])) policies.push(join(folder, name));
  for (const path of [...settings, ...policies]) {
    const text = await readSettingsText(system, path).catch(() => "");
    if (ALLOWS_WRITING.test(text ?? "")) return false;
  }
  return true;
}
