import { text } from "node:stream/consumers";
import { maskSecrets } from "@context-guardian/hooks/internal";
import { type Command, InvalidArgumentError, Option } from "commander";
import { command } from "../options.ts";
import { HEADLESS_HOSTS } from "../run/hosts.ts";
import { type RunOptions, startRun } from "../run/start.ts";

export function run(): Command {
  return command("run", "Carry a task or a queue through as many contexts as it takes", [
    'context-guardian run "Port the tests to vitest" -- --permission-mode acceptEdits --allowedTools Bash',
    'context-guardian run --queue TASKS.md --check "npm test" --max-cost 20 -- --permission-mode acceptEdits',
    'context-guardian run --queue TASKS.md --check "npm test" --commit --host codex -- --sandbox workspace-write',
    "context-guardian run --queue TASKS.md --fallback codex -- --permission-mode acceptEdits -- --sandbox workspace-write",
    "context-guardian run - < task.md",
  ])
    .usage("[options] [task] [-- host-args... [-- fallback-args...]]")
    .argument("[task...]", 'what to do, in quotes; "-" reads it from stdin')
    .option("--queue <file>", "take the unticked items of a Markdown checklist in turn")
    .option("--commit", "commit each task that is done, and put any other's changes on a branch")
    .addOption(
      new Option("--host <host>", "the agent to run").choices(HEADLESS_HOSTS).default(HEADLESS_HOSTS[0]),
    )
    .addOption(
      new Option(
        "--fallback <host>",
        'go on in this host at a usage limit; its arguments follow a second "--"',
      ).choices(HEADLESS_HOSTS),
    )
    .option("--check <command>", "a shell command that must pass before a task counts as done", shellCommand)
    .option("--no-check", "do not run the check that your config names")
    .option("--check-retries <n>", "times that the agent may try again after a failed check", wholeFrom(0), 2)
    .option("--check-timeout <seconds>", "count the check as failed after this long", seconds, 1800)
    .option("--max-contexts <n>", "stop after this many contexts", wholeFrom(1))
    .option("--max-cost <dollars>", "stop at this cost", dollars)
    .option(
      "--max-retries <n>",
      "how many times in a row to wait out a rate limit, a server error or a lost connection",
      wholeFrom(0),
      10,
    )
    .option("--fail-fast", "end a queue at the first item that is not done")
    .option("--restart", "begin unfinished work afresh instead of going on with it")
    .option("--json", "print events as lines of JSON")
    .action(async (operands: string[], options: RunOptions) => {
      // Commander drops the "--", and lists what came before and after it as one.
      const hostArgs = process.argv.includes("--") ? process.argv.slice(process.argv.indexOf("--") + 1) : [];
      const task = await taskOf(operands.slice(0, operands.length - hostArgs.length), options);
      await startRun(task, hostArgs, options).catch(async (error: Error) => {
        error.message = await maskSecrets(error.message);
        throw error;
      });
    });
}

async function taskOf([given, ...more]: string[], { queue }: RunOptions): Promise<string> {
  if (more.length) throw new Error('Put the task in quotes, and the arguments for the host after "--".');
  if (queue !== undefined && given !== undefined) throw new Error("Give a task or --queue, not both.");
  const task = (given === "-" ? await text(process.stdin) : (given ?? "")).trim();
  if (!task && queue === undefined) throw new Error('Give a task before "--", or --queue with a checklist.');
  return task;
}

function wholeFrom(least: number): (value: string) => number {
  return (value) => {
    if (/^\d+$/.test(value) && Number(value) >= least) return Number(value);
    throw new InvalidArgumentError(`It must be a whole number from ${least}.`);
  };
}

/** An unset variable must not switch the check off without a word. */
function shellCommand(value: string): string {
  if (value.trim()) return value;
  throw new InvalidArgumentError("It must not be empty. Use --no-check to run without one.");
}

function seconds(value: string): number {
  if (wholeFrom(1)(value) <= 86_400) return Number(value);
  throw new InvalidArgumentError("It must be at most 86400, which is a day.");
}

function dollars(value: string): number {
  if (/^\d*\.?\d+$/.test(value) && Number(value) > 0) return Number(value);
  throw new InvalidArgumentError("It must be an amount above zero, such as 5 or 0.50.");
}
