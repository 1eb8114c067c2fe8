import { existsSync } from "node:fs";
import { win32 } from "node:path";

export const NO_GIT_BASH =
  "Claude Code runs hooks in PowerShell when it finds no Git Bash, and ours need Git Bash";
export const GET_GIT_BASH = "Install Git for Windows, or set CLAUDE_CODE_GIT_BASH_PATH to its bash.exe.";

/** The shell in which Claude Code runs hooks on Windows. A `bash` on PATH may be WSL's, so it does not count. */
export function findGitBash(
  env: NodeJS.ProcessEnv = process.env,
  exists: (path: string) => boolean = existsSync,
): string | undefined {
  const withGit = (env.PATH ?? "")
    .split(";")
    .filter((folder) => folder && exists(win32.join(folder, "git.exe")));
  const candidates = [
    env.CLAUDE_CODE_GIT_BASH_PATH,
    ...["C:\\Program Files", "C:\\Program Files (x86)"].map((folder) => `${folder}\\Git\\bin\\bash.exe`),
    // git.exe is in Git\cmd, or in Git\mingw64\bin.
    ...withGit.flatMap((folder) => ["..", "..\\.."].map((up) => win32.join(folder, up, "bin\\bash.exe"))),
  ];
  return candidates.find((path) => path && exists(path));
}

export function lacksGitBash(): boolean {
  return process.platform === "win32" && !findGitBash();
}
