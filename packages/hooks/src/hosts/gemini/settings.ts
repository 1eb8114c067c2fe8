import { dirname, join } from "../../runtime/path.ts";
import type { System } from "../../runtime/system.ts";

const SYSTEM_FOLDERS: Partial<Record<NodeJS.Platform, string>> = {
  darwin: "/Library/Application Support/GeminiCli",
  win32: "C:/ProgramData/gemini-cli",
};

export function geminiHome({ env, home }: Pick<System, "env" | "home">): string {
  return join(env.GEMINI_CLI_HOME || home, ".gemini");
}

/** Gemini CLI's settings files, weakest first. Some of them may not exist. */
export function geminiSettingsFiles(
  system: Pick<System, "env" | "home">,
  cwd: string,
): [defaults: string, user: string, project: string, machine: string] {
  const { GEMINI_CLI_SYSTEM_SETTINGS_PATH: named, GEMINI_CLI_SYSTEM_DEFAULTS_PATH: namedDefaults } =
    system.env;
  const machine = named || join(SYSTEM_FOLDERS[process.platform] ?? "/etc/gemini-cli", "settings.json");
  return [
    namedDefaults || join(dirname(machine), "system-defaults.json"),
    join(geminiHome(system), "settings.json"),
    join(cwd, ".gemini/settings.json"),
    machine,
  ];
}
