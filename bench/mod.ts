import { join } from "node:path";
import { play, read } from "../e2e/rig/agent.ts";
import { type ClaudeOptions, claude, connectModel } from "../e2e/rig/claude.ts";
import { createSandbox, type Sandbox } from "../e2e/rig/sandbox.ts";
import { type Figure, median, ratio } from "./figure.ts";

const STEPS = 120;
const ROUNDS = 7;

const SET_UPS: Record<"bare" | "plugin" | "emptyHook", (box: Sandbox) => ClaudeOptions> = {
  bare: () => ({ plugin: null }),
  plugin: () => ({}),
  emptyHook(box) {
    const command = `exec node "${box.write(join(box.root, "empty.cjs"), "")}"`;
    box.write(join(box.home, ".claude/settings.json"), {
      hooks: { PostToolBatch: [{ hooks: [{ type: "command", command }] }] },
    });
    return { plugin: null };
  },
};

/** The time from each request of one run of the real binary to the next. */
async function stepTimes(setUp: (box: Sandbox) => ClaudeOptions): Promise<number[]> {
  const box = createSandbox();
  try {
    const moves = Array.from({ length: STEPS }, (_, i) => ({
      tokens: 20_000 + 700 * i,
      tools: [read(box.write(`file-${i}.txt`, "Some text.\n".repeat(100)))],
    }));
    const { requests } = await connectModel(box, play(moves));
    await claude(box, "Read them all.", setUp(box));
    if (requests.length !== STEPS + 1) throw new Error(`The run made ${requests.length} requests`);
    return requests.slice(1).map(({ receivedAt }, i) => receivedAt - (requests[i]?.receivedAt ?? 0));
  } finally {
    await box.dispose();
  }
}

export async function mod(): Promise<Figure[]> {
  const runs = { bare: [] as number[][], plugin: [] as number[][], emptyHook: [] as number[][] };
  for (let round = 0; round < ROUNDS; round++) {
    for (const name of ["bare", "plugin", "emptyHook"] as const)
      runs[name].push(await stepTimes(SET_UPS[name]));
  }
  const added = (name: keyof typeof runs, from: number, to: number) => {
    const typical = (times: number[][]) => median(times.flatMap((run) => run.slice(from, to)));
    return typical(runs[name]) - typical(runs.bare);
  };
  const figure = (name: string, from: number, to: number) =>
    ratio(
      name,
      added("plugin", from, to),
      ["what an empty Node hook adds", added("emptyHook", from, to)],
      0.35,
    );
  return [
    figure("what the plugin adds to a tool step", 0, STEPS),
    figure("in the first 40 steps", 0, 40),
    figure("in the last 40", STEPS - 40, STEPS),
  ];
}
