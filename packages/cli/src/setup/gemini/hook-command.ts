import { quotePath } from "../shell.ts";

/**
 * One of the manifest's commands, as it must be installed. Gemini CLI puts its folder into a command without
 * escaping it, and on Windows runs the command in PowerShell, where only the call of Node remains.
 */
export function commandForMachine(command: string, folder: string, platform = process.platform): string {
  if (platform === "win32") {
    const bundle = `${folder}/plugin/dist/context-guardian.cjs`.replace(/['‘’]/g, "$&$&");
    return `node '${bundle}'${command.slice(command.lastIndexOf(" hook "))}`;
  }
  return command.replace(/"\$\{extensionPath\}([^"]*)"/g, (_, rest) => quotePath(folder + rest));
}
