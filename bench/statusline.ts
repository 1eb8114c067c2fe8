import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { PLUGIN } from "../e2e/rig/process.ts";
import { createSandbox, type Sandbox } from "../e2e/rig/sandbox.ts";
import { scene } from "../e2e/statusline/scene.ts";
import { type Figure, ratio } from "./figure.ts";
import { emptyNode, type Run, race, runNode } from "./processes.ts";

const ROUNDS = 41;
const MOST = 2;

export async function statusline(): Promise<Figure[]> {
  const figures: Figure[] = [];
  for (const files of [10, 50_000]) {
    const box = createSandbox();
    try {
      figures.push(...(await inRepositoryOf(box, files)));
    } finally {
      await box.dispose();
    }
  }
  return figures;
}

async function inRepositoryOf(box: Sandbox, files: number): Promise<Figure[]> {
  for (let i = 0; i < files; i++) box.write(`src/${i % 500}/${i}.ts`, "export {};\n");
  const git = (...args: string[]) => execFileSync("git", args, { cwd: box.project, env: box.env });
  git("add", ".");
  git("commit", "--quiet", "--message=Grow");
  box.write("MASTER_PLAN.md", "## Phase 1: Cart\n**Status:** in-progress\n");

  const session = scene(box);
  for (let used = 20_000; used < 130_000; used += 500) session.respond(used, "Read", {}, "x".repeat(1400));
  await session.hook();
  await session.freshLine();

  const cache = join(session.dir, "statusline.json");
  const facts = JSON.parse(readFileSync(cache, "utf8"));
  // A refresh that an earlier run started must not take the processor from the one that is timed.
  const settle = () => {
    for (let waited = 0; existsSync(join(session.dir, "statusline.refreshing")); waited += 20) {
      if (waited > 60_000) throw new Error("A refresh did not end");
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20);
    }
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 30);
  };
  const render = (age: number): Run => ({
    args: [join(PLUGIN, "dist/context-guardian.cjs"), "statusline"],
    stdin: session.payload(129_500),
    before() {
      settle();
      writeFileSync(cache, JSON.stringify({ ...facts, at: Date.now() - age }));
    },
  });

  const line = runNode(box, render(0));
  if (!/77% ~\d+ steps left.*1 dirty.*Phase 1/.test(line)) throw new Error(`Not the line expected: ${line}`);
  const times = race(
    box,
    { empty: { ...emptyNode(box), before: settle }, fresh: render(0), stale: render(3_600_000) },
    ROUNDS,
  );
  const where = `${files.toLocaleString("en-US")} files`;
  const baseline: [string, number] = ["an empty Node script", times.empty];
  return [
    ratio(`a render, ${where}`, times.fresh, baseline, MOST),
    ratio(`a render that starts a refresh, ${where}`, times.stale, baseline, MOST),
  ];
}
