import type { ChildProcess } from "node:child_process";
import { startProgram } from "@context-guardian/hooks/internal";

/** How long a child has to save its state and end its own children, once it is told to stop. */
export const GRACE_SECONDS = 3;

/**
 * Stops a child if we are killed, since it would work on. A shell waits on a pipe from us, and stops the child if
 * the pipe closes with no line written. Windows needs none: Node puts its children in a job that dies with it.
 */
export function stopWhenWeDie(child: ChildProcess, target: "process" | "group"): void {
  if (process.platform === "win32" || !child.pid) return;
  const script = `read -r _ || { kill -s TERM -- "$1" && sleep ${GRACE_SECONDS} && kill -s KILL -- "$1"; }`;
  const shell = startProgram(
    "/bin/sh",
    ["-c", script, "watchdog", String(target === "group" ? -child.pid : child.pid)],
    {
      detached: true,
      stdio: ["pipe", "ignore", "ignore"],
    },
  );
  shell.on("error", () => {}).stdin?.on("error", () => {});
  child.once("exit", () => shell.stdin?.end("\n"));
}
