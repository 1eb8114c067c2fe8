import type { ChildProcess } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { head, oneLine, plural, printable, tail } from "@context-guardian/core/internal";
import { maskSecrets, startProgram } from "@context-guardian/hooks/internal";
import { stopWhenWeDie } from "./watchdog.ts";

/** The user's command that says whether a task is really done. */
export interface Check {
  command: string;
  /** How many times the agent may try again after a failure. */
  retries: number;
  timeoutSeconds: number;
}

export interface CheckResult {
  passed: boolean;
  /** How it ended, such as "exit status 1". */
  status: string;
  /** The start and end of stdout and stderr together, with secrets masked. */
  output: string;
}

/** In characters. Compilers put the cause first, and test runners last. */
const OUTPUT = { start: 2000, end: 6000, buffer: 64_000 };

/** Runs the check in a shell. The task reaches it only in a variable, never as shell text. */
export async function runCheck(
  { command, timeoutSeconds }: Check,
  task: string,
  signal: AbortSignal,
): Promise<CheckResult> {
  signal.throwIfAborted();
  const child = startProgram(command, [], {
    shell: true,
    env: { ...process.env, CONTEXT_GUARDIAN_TASK: oneLine(task, 1000) },
    stdio: ["ignore", "pipe", "pipe"],
    // A process group of its own lets us stop all that it starts.
    detached: process.platform !== "win32",
  });
  stopWhenWeDie(child, "group");
  const readOutput = collectOutput(child);
  const closed = once(child, "close").catch(() => {});

  let timedOut = false;
  const stop = () => killGroup(child);
  const timer = setTimeout(() => {
    timedOut = true;
    stop();
  }, timeoutSeconds * 1000);
  signal.addEventListener("abort", stop);
  const [code, killedBy] = await once(child, "exit").finally(() => {
    clearTimeout(timer);
    signal.removeEventListener("abort", stop);
    stop();
  });
  // A daemon that has left the group may hold the pipes open.
  await Promise.race([closed, sleep(1000, undefined, { ref: false })]);
  child.stdout.destroy();
  child.stderr.destroy();
  signal.throwIfAborted();

  const ended = killedBy ? `killed by ${killedBy}` : `exit status ${code}`;
  const status = timedOut ? `stopped after ${plural(timeoutSeconds, "second")}` : ended;
  return { passed: code === 0 && !timedOut, status, output: await readOutput() };
}

function killGroup(child: ChildProcess): void {
  try {
    if (process.platform === "win32" || !child.pid) child.kill();
    else process.kill(-child.pid, "SIGKILL");
  } catch {
    // It has ended already.
  }
}

function collectOutput({ stdout, stderr }: ChildProcess): () => Promise<string> {
  let [start, end] = ["", ""];
  for (const stream of [stdout, stderr]) {
    stream?.setEncoding("utf8").on("data", (text: string) => {
      if (start.length < OUTPUT.buffer) start += text;
      else end = tail(end + text, OUTPUT.buffer);
    });
  }
  return async () => {
    // Masked before it is cut, since half a secret would not be recognised.
    const text = (await maskSecrets(printable(start + end))).trim();
    if (text.length <= OUTPUT.start + OUTPUT.end) return text;
    return `${head(text, OUTPUT.start)}\n[… the middle is left out …]\n${tail(text, OUTPUT.end)}`;
  };
}
