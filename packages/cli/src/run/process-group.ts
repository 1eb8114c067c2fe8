import type { ChildProcess, SpawnOptions } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { plural } from "@context-guardian/core/internal";
import { startProgram } from "@context-guardian/hooks/internal";
import { GRACE_SECONDS, stopWhenWeDie } from "./watchdog.ts";

export interface GroupOptions extends Pick<SpawnOptions, "shell" | "env" | "cwd"> {
  input?: string;
  timeoutSeconds: number;
  signal?: AbortSignal;
  /** Lets it go on to its end if we are killed, since half of its work would be worse than all. */
  finishes?: boolean;
}

/** A line that is longer than this is passed on in pieces. */
const MAX_LINE = 64_000;

/**
 * Runs a program in a process group of its own, and stops whatever it leaves running.
 * @param onOutput Gets whole lines.
 */
export async function runGroup(
  program: string,
  args: string[],
  { input, timeoutSeconds, signal, finishes, ...options }: GroupOptions,
  onOutput: (text: string, stream: "stdout" | "stderr") => void,
): Promise<{ passed: boolean; status: string }> {
  signal?.throwIfAborted();
  const child = startProgram(program, args, { ...options, detached: process.platform !== "win32" });
  if (!finishes) stopWhenWeDie(child, "group");
  child.stdin.on("error", () => {}).end(input);
  const unended = { stdout: "", stderr: "" };
  const streams = ["stdout", "stderr"] as const;
  for (const name of streams) {
    child[name].setEncoding("utf8").on("data", (chunk: string) => {
      const text = unended[name] + chunk;
      const cut = text.lastIndexOf("\n") + 1 || (text.length > MAX_LINE ? text.length : 0);
      unended[name] = text.slice(cut);
      onOutput(text.slice(0, cut), name);
    });
  }
  const closed = once(child, "close").catch(() => {});

  let timedOut = false;
  // It is asked first, so that git can remove its locks.
  const stop = () => {
    killGroup(child, "SIGTERM");
    setTimeout(() => killGroup(child, "SIGKILL"), GRACE_SECONDS * 1000).unref();
  };
  const timer = setTimeout(() => {
    timedOut = true;
    stop();
  }, timeoutSeconds * 1000);
  signal?.addEventListener("abort", stop);
  const [code, killedBy] = await once(child, "exit").finally(() => {
    clearTimeout(timer);
    signal?.removeEventListener("abort", stop);
    killGroup(child, "SIGKILL");
  });
  // A daemon that has left the group may hold the pipes open.
  await Promise.race([closed, sleep(1000, undefined, { ref: false })]);
  for (const name of streams) {
    child[name].destroy();
    onOutput(unended[name], name);
  }
  signal?.throwIfAborted();

  const ended = killedBy ? `killed by ${killedBy}` : `exit status ${code}`;
  const status = timedOut ? `stopped after ${plural(timeoutSeconds, "second")}` : ended;
  return { passed: code === 0 && !timedOut, status };
}

function killGroup(child: ChildProcess, signal: NodeJS.Signals): void {
  try {
    if (process.platform === "win32" || !child.pid) child.kill(signal);
    else process.kill(-child.pid, signal);
  } catch {
    // It has ended already.
  }
}
