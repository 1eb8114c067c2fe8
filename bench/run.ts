import { claude, connectModel } from "../e2e/rig/claude.ts";
import { cli, type Running } from "../e2e/rig/process.ts";
import { run as runQueue } from "../e2e/rig/run.ts";
import { createSandbox } from "../e2e/rig/sandbox.ts";
import { type Figure, median, ratio } from "./figure.ts";

const ITEMS = 5;
const TICKED = 5000;

async function time(start: () => Running): Promise<number> {
  const began = performance.now();
  const { status, stderr } = await start();
  if (status !== 0) throw new Error(stderr);
  return performance.now() - began;
}

async function medianTime(start: () => Running): Promise<number> {
  const times: number[] = [];
  while (times.length < ITEMS) times.push(await time(start));
  return median(times);
}

/** What `run` adds to an item whose agent says done at once, on the real Claude Code. */
export async function run(): Promise<Figure[]> {
  const box = createSandbox();
  try {
    await connectModel(box, () => ({ text: "STATUS: done" }));
    const perItem = async (ticked: number) => {
      const lines = Array.from(
        { length: ticked + ITEMS },
        (_, i) => `- [${i < ticked ? "x" : " "}] Paint wall ${i}\n`,
      );
      box.write("TASKS.md", lines.join(""));
      return (
        (await time(() => runQueue(box, ["--queue", "TASKS.md", "--commit", "--check", "true"]))) / ITEMS
      );
    };
    const host = await medianTime(() => claude(box, "Paint the wall"));
    const [short, long] = [await perItem(0), await perItem(TICKED)];
    const report = await medianTime(() => cli(box, ["report"]));
    return [
      ratio("an item under --commit", short, ["the host with the plugin", host]),
      ratio(`an item after ${TICKED} ticked ones`, long, ["in a short queue", short]),
      ratio("report", report, ["--version", await medianTime(() => cli(box, ["--version"]))]),
    ];
  } finally {
    await box.dispose();
  }
}
