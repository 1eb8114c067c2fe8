import type { System } from "../../../runtime/system.ts";

/** Long enough for a statusline that starts through npx. */
const DEADLINE = 4000;
/** How long output is awaited once the shell has gone: a job that it left behind may hold the pipe open. */
const WAIT_AFTER_EXIT = 50;
const MAX_OUTPUT = 64 * 1024;

/** Runs the user's own statusline as the host would, and gives what it has printed by the deadline. */
export async function runUsersStatusline(system: System, command: string, stdin: string): Promise<string> {
  const { startProgram } = await import("../../../runtime/node/programs.ts");
  const { env } = system;
  const isWindows = process.platform === "win32";
  // The host uses /bin/sh, and on Windows Git Bash.
  const shell = (isWindows && (env.CLAUDE_CODE_GIT_BASH_PATH || env.SHELL)) || true;
  const child = startProgram(command, [], {
    shell,
    env,
    stdio: ["pipe", "pipe", "ignore"],
    // A process group of its own, so that a whole pipeline can be ended.
    detached: !isWindows,
  });
  const kill = () => {
    if (!child.pid || child.exitCode !== null || child.signalCode) return;
    process.kill(isWindows ? child.pid : -child.pid, "SIGKILL");
  };
  // The host ends a render when the next one is due.
  const onTerminate = () => {
    kill();
    process.exit();
  };
  process.once("SIGTERM", onTerminate);

  let output = "";
  child.stdin.on("error", () => {}).end(stdin);
  const problem = await new Promise<string | undefined>((resolve) => {
    setTimeout(() => resolve(`took over ${DEADLINE / 1000} s`), DEADLINE).unref();
    child.on("error", ({ message }) => resolve(`did not start: ${message}`));
    child.on("exit", () => setTimeout(() => resolve(undefined), WAIT_AFTER_EXIT).unref());
    child.on("close", () => resolve(undefined));
    child.stdout.setEncoding("utf8").on("data", (text) => {
      output += text;
      if (output.length > MAX_OUTPUT) resolve("printed over 64 KB");
    });
  });
  process.off("SIGTERM", onTerminate);
  kill();
  child.stdout.destroy();

  const failure = problem ?? (child.exitCode && !output ? `exited with ${child.exitCode}` : undefined);
  if (failure) await system.log(new Error(`Your own statusline ${failure}`));
  return output.length > MAX_OUTPUT ? "" : output.trimEnd();
}
