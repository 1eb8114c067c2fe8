import { normalize } from "../path.ts";

/** `os.homedir()` reads the same variables, but from the process alone, and its module is slow to load. */
export function homeOf(env: NodeJS.ProcessEnv): string {
  return normalize((process.platform === "win32" ? env.USERPROFILE : env.HOME) ?? process.cwd());
}
