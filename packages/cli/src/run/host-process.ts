import type { ChildProcess } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { oneLine, tail } from "@context-guardian/core/internal";
import spawn from "cross-spawn";
import { type Message, messageOf } from "./stream.ts";

export interface Launch {
  args: string[];
  env: NodeJS.ProcessEnv;
  prompt: string;
  signal: AbortSignal;
}

/** How long the host has to save its checkpoint and end its tools, once it is told to stop. */
export const GRACE_SECONDS = 3;

/**
 * Runs one headless turn of Claude Code, and hands on its messages as they come.
 * @returns What to tell the user if no result was among them.
 */
export async function runHost(
  { args, env, prompt, signal }: Launch,
  hear: (message: Message) => Promise<void>,
): Promise<string> {
  signal.throwIfAborted();
  // Ours go first, and the prompt on stdin, so that no flag of the user's that takes a list can swallow them.
  const host = spawn("claude", ["-p", "--output-format", "stream-json", "--verbose", ...args], { env });
  const exit = once(host, "exit").then(
    ([status, killer]) => `Claude Code ended (${killer ?? `status ${status}`}) without a result.`,
    (error: NodeJS.ErrnoException) =>
      error.code === "ENOENT" ? "There is no `claude` command on the PATH." : error.message,
  );
  tether(host);
  const stop = () => {
    host.kill();
    setTimeout(() => host.kill("SIGKILL"), GRACE_SECONDS * 1000).unref();
  };
  signal.addEventListener("abort", stop);

  let stderr = "";
  host.stderr?.setEncoding("utf8").on("data", (text: string) => {
    stderr = tail(stderr + text, 1000);
  });
  host.stdin?.on("error", () => {}).end(prompt);
  const lines = createInterface({ input: host.stdout as NodeJS.ReadableStream });
  // A process that the agent left running may hold the pipes open.
  void exit.then(() => setTimeout(() => lines.close(), 2000).unref());
  try {
    for await (const line of lines) {
      const message = messageOf(line);
      if (message) await hear(message);
    }
    return oneLine(`${await exit} ${stderr}`, 1200);
  } finally {
    signal.removeEventListener("abort", stop);
    stop();
    host.stdout?.destroy();
    host.stderr?.destroy();
  }
}

/**
 * The host works on when its parent is killed and its output is closed. So a shell waits on a pipe from us, and
 * stops the host if the pipe closes without a word. On Windows, Node puts its children in a job that dies with it.
 */
function tether(host: ChildProcess): void {
  if (process.platform === "win32" || !host.pid) return;
  const script = `read -r _ || { kill "$1" && sleep ${GRACE_SECONDS} && kill -9 "$1"; }`;
  const shell = spawn("/bin/sh", ["-c", script, "tether", String(host.pid)], {
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  shell.on("error", () => {}).stdin?.on("error", () => {});
  host.once("exit", () => shell.stdin?.end("\n"));
}
