import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { handoff, heard, type Move, namedFile, play, read } from "../e2e/rig/agent.ts";
import { type ClaudeOptions, claude, connectModel } from "../e2e/rig/claude.ts";
import { createSandbox, type Sandbox } from "../e2e/rig/sandbox.ts";
import { optionsFor } from "../e2e/rig/set-ups.ts";
import { type Figure, mean, median, ratio } from "./figure.ts";

const STEPS = 120;
const ROUNDS = 7;
const LIMIT = 167_000;

/** A whole climb, from 12% of the limit to 94%. */
const tokensAt = (step: number) => 20_000 + 1150 * step;

type SetUp = "bare" | "plugin" | "hooksAlone" | "emptyHook";

const SET_UPS: Record<SetUp, (box: Sandbox) => ClaudeOptions> = {
  bare: () => ({ plugin: null }),
  plugin: () => ({}),
  hooksAlone: (box) => optionsFor(box, "command hooks alone"),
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
    const moves = Array.from({ length: STEPS }, (_, i): Move => {
      const tools = [read(box.write(`file-${i}.txt`, "Some text.\n".repeat(100)))];
      return (request) => {
        // The script saves the handoff itself, so that every set-up runs the same tools.
        if (heard(request) === "due") writeFileSync(namedFile(request.latest) as string, handoff("BENCH"));
        return { tokens: tokensAt(i), tools };
      };
    });
    const { requests } = await connectModel(box, play(moves));
    await claude(box, "Read them all.", setUp(box));
    if (requests.length !== STEPS + 1) throw new Error(`The run made ${requests.length} requests`);
    return requests.slice(1).map(({ receivedAt }, i) => receivedAt - (requests[i]?.receivedAt ?? 0));
  } finally {
    await box.dispose();
  }
}

export async function mod(): Promise<Figure[]> {
  const runs: Record<SetUp, number[][]> = { bare: [], plugin: [], hooksAlone: [], emptyHook: [] };
  for (let round = 0; round < ROUNDS; round++) {
    for (const name of Object.keys(runs) as SetUp[]) runs[name].push(await stepTimes(SET_UPS[name]));
  }
  // Each step's median over the rounds, so that the few costly steps count in the mean and noise does not.
  const added = (name: SetUp, steps: number[]) => {
    const typical = (times: number[][]) => mean(steps.map((i) => median(times.map((run) => run[i] ?? 0))));
    return typical(runs[name]) - typical(runs.bare);
  };
  const figure = (name: string, steps: number[], most?: number, setUp: SetUp = "plugin") =>
    ratio(name, added(setUp, steps), ["what an empty Node hook adds", added("emptyHook", steps)], most);
  const all = Array.from({ length: STEPS }, (_, i) => i);
  const isNearLimit = (step: number) => tokensAt(step) >= LIMIT * 0.75;
  return [
    figure("what the plugin adds to a tool step, over a whole climb", all, 0.3),
    figure(
      "below the heads-up",
      all.filter((step) => !isNearLimit(step)),
    ),
    figure("from the heads-up on, checkpoints included", all.filter(isNearLimit)),
    figure("the command hooks alone, with their waits for the transcript", all, undefined, "hooksAlone"),
  ];
}
