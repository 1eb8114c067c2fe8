import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { isOn } from "@context-guardian/hooks/internal";
import { type Finding, fail } from "../finding.ts";
import { environmentWith, type Layer } from "./layers.ts";

const CHECK = "Variables";
const EFFECTS = {
  CLAUDE_CODE_SIMPLE: "turns hooks off, as --bare does",
  CLAUDE_CODE_SAFE_MODE: "turns hooks off, as --safe-mode does",
  CLAUDE_CODE_SKIP_PROMPT_HISTORY:
    "keeps Claude Code from writing the transcript, from which prompts are put back",
};

/** Finds the variables, in the shell or under "env" in the settings, with which a session is not guarded. */
export function checkVariables(layers: Layer[]): Finding[] {
  const layerOf = (name: string) => layers.findLast(({ env }) => env?.[name] !== undefined);
  const env = environmentWith(layers);
  const found = Object.entries(EFFECTS)
    .filter(([name]) => isOn(env[name]?.trim()))
    .map(([name, effect]) => {
      const file = layerOf(name)?.file;
      return fail(CHECK, `${name} ${effect}`, file ? `Take it out of "env" in ${file}.` : "Unset it.");
    });

  const withPath = layerOf("PATH");
  const hasNode = (folder: string) => ["node", "node.exe"].some((name) => existsSync(join(folder, name)));
  if (!withPath || String(withPath.env?.PATH).split(delimiter).some(hasNode)) return found;
  const fix = `Add Node's folder to it in ${withPath.file}. Claude Code does not expand $PATH there.`;
  return [...found, fail(CHECK, 'the PATH under "env" in the settings has no node', fix)];
}
