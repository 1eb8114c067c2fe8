import { once } from "node:events";
import { createInterface } from "node:readline";
import { oneLine, tail } from "@context-guardian/core/internal";
import { startProgram } from "@context-guardian/hooks/internal";
import { createStreamReader, type Message } from "./stream.ts";
import { GRACE_SECONDS, stopWhenWeDie } from "./watchdog.ts";

export interface Launch {
  args: string[];
  env: NodeJS.ProcessEnv;
  prompt: string;
  signal: AbortSignal;
}

/**
 * Runs one headless turn of Claude Code, and passes on its messages as they come.
 * @returns What to tell the user if no result was among them.
 */
export async function runHost(
  { args, env, prompt, signal }: Launch,
  onMessage: (message: Message) => Promise<void>,
): Promise<string> {
  signal.throwIfAborted();
  // Ours go first, and the prompt on stdin, so that no flag of the user's that takes a list can swallow them.
  const host = startProgram("claude", ["-p", "--output-format", "stream-json", "--verbose", ...args], {
    env,
  });
  const exit = once(host, "exit").then(
    ([status, killedBy]) => `Claude Code ended (${killedBy ?? `status ${status}`}) without a result.`,
    (error: NodeJS.ErrnoException) =>
      error.code === "ENOENT" ? "There is no `claude` command on the PATH." : error.message,
  );
  stopWhenWeDie(host, "process");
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
  const readLine = createStreamReader();
  const lines = createInterface({ input: host.stdout as NodeJS.ReadableStream });
  // A process that the agent left running may hold the pipes open.
  void exit.then(() => setTimeout(() => lines.close(), 2000).unref());
  try {
    for await (const line of lines) {
      const message = readLine(line);
      if (message) await onMessage(message);
    }
    return oneLine(`${await exit} ${stderr}`, 1200);
  } finally {
    signal.removeEventListener("abort", stop);
    stop();
    host.stdout?.destroy();
    host.stderr?.destroy();
  }
}
