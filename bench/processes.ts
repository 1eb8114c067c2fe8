import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Sandbox } from "../e2e/rig/sandbox.ts";
import { median } from "./figure.ts";

/** A run of Node. `before` is called ahead of each run, off the clock. */
export interface Run {
  /** Default: Node. */
  program?: string;
  args: string[];
  stdin?: string;
  cwd?: string;
  env?: Record<string, string>;
  before?: () => void;
}

export function emptyNode(box: Sandbox): Run {
  return { args: [box.write(join(box.root, "empty.cjs"), "")] };
}

/** Runs it once, and returns what it printed. */
export function runNode(
  box: Sandbox,
  { program = process.execPath, args, stdin = "", cwd = box.project, env }: Run,
): string {
  const { status, stdout, stderr } = spawnSync(program, args, {
    cwd,
    env: { ...box.env, ...env },
    input: stdin,
    maxBuffer: 2 ** 30,
  });
  if (status !== 0) throw new Error(`node ${args.join(" ")} failed: ${stderr}`);
  return stdout.toString();
}

/** The median whole-process time of each run, in milliseconds. They take turns, so drift falls on all alike. */
export function race<Name extends string>(
  box: Sandbox,
  runs: Record<Name, Run>,
  rounds: number,
): Record<Name, number> {
  const entries = Object.entries<Run>(runs).map(([name, run]) => ({ name, run, samples: [] as number[] }));
  for (let round = -1; round < rounds; round++) {
    for (const { run, samples } of entries) {
      run.before?.();
      const start = performance.now();
      runNode(box, run);
      if (round >= 0) samples.push(performance.now() - start);
    }
  }
  return Object.fromEntries(entries.map(({ name, samples }) => [name, median(samples)])) as Record<
    Name,
    number
  >;
}

/** The process's peak resident memory, in MB. */
export function peakMemory(box: Sandbox, run: Run): number {
  const result = join(box.root, "peak");
  const report = `process.on("exit", () => require("fs").writeFileSync(${JSON.stringify(result)}, "" + process.resourceUsage().maxRSS))`;
  run.before?.();
  runNode(box, { ...run, args: ["--require", box.write(join(box.root, "peak.cjs"), report), ...run.args] });
  return Number(readFileSync(result, "utf8")) / 1024;
}
