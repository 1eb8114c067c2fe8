import { isLookup, runsTests, stepsOf } from "../checkpoint/commands.ts";
import { isEntry, type Line } from "../journal/line.ts";

export interface Failure {
  id: string;
  at: number;
  command: string;
  output: string;
  /** Unknown for a failure that was stored in format 1. */
  callsSince: number | undefined;
}

/** An agent that has made more calls than this since a failure has dealt with it or moved on. */
const MAX_CALLS_SINCE = 20;

/** The agent's last shell command that failed, if it is recent and has not passed since. */
export function openFailure(lines: Line[], calls: number): Failure | undefined {
  const passed: string[] = [];
  let later = 0;
  for (let i = lines.length - 1; i >= 0 && later <= MAX_CALLS_SINCE; i--) {
    const line = lines[i] as Line;
    if (!isEntry(line) || line.kind !== "command" || line.via) continue;
    const { id, at, command = "", text: output, call } = line;
    later++;
    if (line.tool) continue;
    if (!line.failed) passed.push(command);
    if (!line.failed || isLookup(command)) continue;
    const callsSince = call === undefined ? undefined : calls - call;
    if ((callsSince ?? 0) > MAX_CALLS_SINCE) return undefined;
    const passedSteps = new Set(passed.flatMap(stepsOf));
    const hasPassed =
      stepsOf(command).every((step) => passedSteps.has(step)) ||
      (runsTests(command) && passed.some(runsTests));
    if (!hasPassed) return { id, at, command, output, callsSince };
  }
  return undefined;
}
