import type { Call } from "@context-guardian/core/internal";
import * as z from "zod/mini";
import { parseRow } from "../../../pipeline/transcript/lines.ts";

// The `exec` tool runs a script, which calls the other tools. A thread with legacy history keeps no row for a
// command that was run in that way, so the script and what it printed are all that there is.

const STRING = /"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|`(?:[^`\\]|\\.)*`/gs;
const RUN = /\btools\.(?:exec_command|shell_command)\b/g;
/** In a script whose strings have been replaced by their numbers. */
const FIXED_COMMAND = /^\(\s*\{[^{}]*?\b(?:cmd|command)\s*:\s*"(\d+)"\s*[,}]/;
const BRANCHING = /\b(?:if|for|while|switch|catch|function)\b|=>|\?|&&|\|\||\/[/*]/;
const ESCAPED: Record<string, string> = { n: "\n", r: "\r", t: "\t", "\n": "" };

export interface ScriptOutcome {
  call: Call;
  outcome: { output?: string; error?: string; exitCode?: number };
}

/** What a script ran, and with what result. Undefined if it runs no command. */
export function fromScript(script: string, printed: string): ScriptOutcome | undefined {
  const commands = commandsIn(script);
  if (!commands.length) return undefined;
  const text = printed.replace(/^Script [^\n]*\n(?:Wall time[^\n]*\n)?Output:\n\n?/, "");
  const hasFailed = /^(?:Script (?:failed|terminated)|aborted)/.test(printed);
  // Where it is not sure which commands ran, the script is given as it is.
  const call =
    hasFailed || commands.includes(undefined)
      ? { tool: "exec", input: script }
      : { tool: "exec_command", command: commands.join("\n") };
  return { call, outcome: hasFailed ? { error: text } : outcomeOf(text) };
}

/** One for each call. It is undefined if the script builds the command, or might not reach it. */
function commandsIn(script: string): Array<string | undefined> {
  const strings: string[] = [];
  const code = script
    .replace(/^\/\/ @exec.*/, "")
    .replace(STRING, (string) =>
      /^.(?:cmd|command).$/.test(string) ? "cmd" : `"${strings.push(string) - 1}"`,
    );
  const branchesAt = BRANCHING.exec(code)?.index ?? Infinity;
  return [...code.matchAll(RUN)].map(({ 0: name, index }) => {
    const string = strings[Number(FIXED_COMMAND.exec(code.slice(index + name.length))?.[1])];
    return string && index < branchesAt && !/^`.*(?<!\\)\$\{/s.test(string)
      ? textOfString(string)
      : undefined;
  });
}

function textOfString(string: string): string {
  return string
    .slice(1, -1)
    .replace(/\\(?:u([\da-f]{4})|(.))/gis, (_, code, character) =>
      code ? String.fromCharCode(Number.parseInt(code, 16)) : (ESCAPED[character] ?? character),
    );
}

/** A script may print each command's whole result, as a line of JSON. Only then is the exit code known. */
function outcomeOf(text: string): ScriptOutcome["outcome"] {
  const result = z.object({
    wall_time_seconds: z.number(),
    exit_code: z.nullish(z.number()),
    output: z.string(),
  });
  const lines = text
    .split("\n")
    .map(
      (line) =>
        (line.startsWith("{") && result.safeParse(parseRow(line)).data) || { output: line, exit_code: 0 },
    );
  const output = lines.map((line) => line.output).join("\n");
  const exitCode = lines.find((line) => line.exit_code)?.exit_code;
  return exitCode ? { error: output, exitCode } : { output };
}
