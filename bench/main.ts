import { parseArgs } from "node:util";
import { checkpoint } from "./checkpoint.ts";
import { readClimbs } from "./climbs.ts";
import { readSessions } from "./facts.ts";
import type { Figure } from "./figure.ts";
import { history } from "./history.ts";
import { hook } from "./hook.ts";
import { inProcess } from "./in-process.ts";
import { instant } from "./instant.ts";
import { library } from "./library.ts";
import { masking } from "./masking.ts";
import { mod } from "./mod.ts";
import { probes } from "./probes.ts";
import { project } from "./project.ts";
import { quiet } from "./quiet.ts";
import { recall } from "./recall.ts";
import { record } from "./record.ts";
import { replay } from "./replay.ts";
import { run } from "./run.ts";
import { sessions } from "./sessions.ts";
import { soak } from "./soak.ts";
import { statusline } from "./statusline.ts";
import { storage } from "./storage.ts";
import { stress } from "./stress.ts";
import { tokens } from "./tokens.ts";
import { workflow } from "./workflow.ts";

const { values, positionals } = parseArgs({
  options: {
    climbs: { type: "string" },
    probes: { type: "string" },
    sessions: { type: "string", default: "2000" },
    every: { type: "string", default: "1" },
  },
  allowPositionals: true,
});

const BENCHMARKS: Record<string, () => Promise<Figure[]>> = {
  replay: () => replay(readClimbs(values.climbs)),
  quiet: () => quiet(readClimbs(values.climbs).filter((_, i) => i % Number(values.every) === 0)),
  tokens,
  record: () => record(readSessions(values.probes)),
  probes: () => probes(readSessions(values.probes)),
  library,
  hook,
  mod,
  "in-process": inProcess,
  instant: () => instant(values.probes),
  history,
  checkpoint,
  sessions,
  recall,
  storage,
  project: () => project(Number(values.sessions)),
  masking,
  stress,
  soak,
  statusline,
  workflow,
  run,
};

for (const name of positionals.length ? positionals : Object.keys(BENCHMARKS)) {
  const benchmark = BENCHMARKS[name];
  if (!benchmark) throw new Error(`No benchmark "${name}". There are: ${Object.keys(BENCHMARKS).join(", ")}`);
  console.log(`\n${name}`);
  for (const { name, measured, baseline, target, met } of await benchmark()) {
    const verdict = met === undefined ? "" : met ? "met" : "MISSED";
    console.log(
      `  ${verdict.padEnd(6)} ${name}: ${measured}; against ${baseline}${target ? `; target ${target}` : ""}`,
    );
    if (met === false) process.exitCode = 1;
  }
}
