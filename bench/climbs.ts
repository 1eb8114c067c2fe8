import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import {
  DEFAULT_POLICY,
  INITIAL_SNAPSHOT,
  type Policy,
  type State,
  step,
  tokensInText,
} from "@context-guardian/core/internal";

/** One line of a climbs file: a context from its start to its end. */
export interface Climb {
  end: "auto" | "manual" | "open";
  window: number;
  compactsAt: number;
  steps: Array<[input: number, output: number, charactersAfter: number, calledTool: 0 | 1]>;
}

export function readClimbs(file: string | undefined): Climb[] {
  if (!file) {
    console.log("  skipped: name a climbs file with --climbs FILE");
    return [];
  }
  const text = new TextDecoder().decode(readFileSync(resolve(process.env.INIT_CWD ?? "", file)));
  return text.split("\n").flatMap((line) => (line.trim() ? (JSON.parse(line) as Climb) : []));
}

/** The index of the step after which the machine is first in a state that is `wanted`, if it ever is. */
export function firstStepIn(
  { steps, compactsAt: limit }: Climb,
  wanted: (state: State) => boolean,
  policy: Policy = DEFAULT_POLICY,
): number | undefined {
  let snapshot = INITIAL_SNAPSHOT;
  for (const [i, [used, output, characters, calledTool]] of steps.entries()) {
    // After a response without tools, the next chance to speak is the next prompt, if one came.
    if (!calledTool && i === steps.length - 1) break;
    const seen = { at: i, reading: { used, pending: output + tokensInText(characters), limit } };
    ({ snapshot } = step(
      snapshot,
      calledTool ? { type: "step", ...seen } : { type: "prompt", typed: true, ...seen },
      policy,
    ));
    if (wanted(snapshot.state)) return i;
  }
  return undefined;
}
