import { parseArgs } from "node:util";
import { checkpoint } from "./checkpoint.ts";
import type { Figure } from "./figure.ts";
import { hook } from "./hook.ts";
import { library } from "./library.ts";
import { mod } from "./mod.ts";
import { replay } from "./replay.ts";
import { sessions } from "./sessions.ts";
import { soak } from "./soak.ts";
import { statusline } from "./statusline.ts";
import { stress } from "./stress.ts";
import { workflow } from "./workflow.ts";

const { values, positionals } = parseArgs({
  options: { climbs: { type: "string" } },
  allowPositionals: true,
});

const BENCHMARKS: Record<string, () => Promise<Figure[]>> = {
  replay: () => replay(values.climbs),
  library,
  hook,
  mod,
  checkpoint,
  sessions,
  stress,
  soak,
  statusline,
  workflow,
};

for (const name of positionals.length ? positionals : Object.keys(BENCHMARKS)) {
  const benchmark = BENCHMARKS[name];
  if (!benchmark) throw new Error(`No benchmark "${name}". There are: ${Object.keys(BENCHMARKS).join(", ")}`);
  console.log(`\n${name}`);
  for (const { name, measured, baseline, target, met } of await benchmark()) {
    console.log(`  ${met ? "met   " : "MISSED"} ${name}: ${measured}; against ${baseline}; target ${target}`);
    if (!met) process.exitCode = 1;
  }
}
