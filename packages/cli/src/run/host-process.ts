import { once } from "node:events";
import { createInterface } from "node:readline";
import { oneLine, tail } from "@context-guardian/core/internal";
import { type Headless, maskSecrets, parseRow, startProgram } from "@context-guardian/hooks/internal";
import { GRACE_SECONDS, stopWhenWeDie } from "./watchdog.ts";

export interface Launch {
  args: string[];
  env: NodeJS.ProcessEnv;
  prompt: string;
  signal: AbortSignal;
}

/**
 * Runs one headless process of a host to its end, and passes on the rows that it prints.
 * @returns What to tell the user if no result was among them.
 */
export async function runHost(
  { title, command }: Headless,
  { args, env, prompt, signal }: Launch,
  onRow: (row: unknown) => Promise<void>,
): Promise<string> {
  signal.throwIfAborted();
  const host = startProgram(command, args, { env });
  const exit = once(host, "exit").then(
    ([status, killedBy]) => `${title} ended (${killedBy ?? `status ${status}`}) without a result.`,
    (error: NodeJS.ErrnoException) =>
      error.code === "ENOENT" ? `There is no \`${command}\` command on the PATH.` : error.message,
  );
  stopWhenWeDie(host, "process");
  const stop = () => {
    host.kill();
    setTimeout(() => host.kill("SIGKILL"), GRACE_SECONDS * 1000).unref();
  };
  signal.addEventListener("abort", stop);

  let stderr = "";
  host.stderr?.setEncoding("utf8").on("data", (text: string) => {
    stderr = tail(stderr + text, 16_000);
  });
  host.stdin?.on("error", () => {}).end(prompt);
  const lines = createInterface({ input: host.stdout });
  // A process that the agent left running may hold the pipes open.
  void exit.then(() => setTimeout(() => lines.close(), 2000).unref());
  try {
    for await (const line of lines) await onRow(parseRow(line));
    return oneLine(`${await exit} ${tail(await maskSecrets(stderr), 1000)}`, 1200);
  } finally {
    signal.removeEventListener("abort", stop);
    stop();
    host.stdout?.destroy();
    host.stderr?.destroy();
  }
}
