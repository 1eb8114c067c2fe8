import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { handoff, heard, indented, type Move, play, save, work } from "../e2e/rig/agent.ts";
import { claude, connectModel } from "../e2e/rig/claude.ts";
import { createSandbox } from "../e2e/rig/sandbox.ts";
import { type Figure, median, ratio } from "./figure.ts";

const TASK = "Add a discount to the cart, and never touch the tax code.";
const COMPACTIONS = 50;
const QUIET_STEPS = 5;

/** Fifty compactions in one session of the real binary. */
export async function soak(): Promise<Figure[]> {
  const box = createSandbox();
  try {
    const sizes: number[] = [];
    const noteSize: Move = () => {
      const [session = ""] = readdirSync(join(box.state, "sessions"));
      sizes.push(statSync(join(box.state, "sessions", session, "main/snapshot.json")).size);
      return work(168_000);
    };
    const context = (i: number) => [
      ...Array(QUIET_STEPS).fill(work(20_000)),
      work(145_000),
      save(158_000, handoff(`no. ${i}`)),
      noteSize,
    ];
    const model = await connectModel(
      box,
      play(Array.from({ length: COMPACTIONS }, (_, i) => context(i)).flat()),
    );
    await claude(box, TASK);

    const { requests } = model;
    const openings = requests.flatMap((request, at) =>
      heard(request) === "restore" ? { at, text: request.latest } : [],
    );
    const whole = openings.filter(
      ({ text }, i) => text.includes(TASK) && text.includes(indented(handoff(`no. ${i}`))),
    ).length;
    const gap = (at: number) => (requests[at + 1]?.receivedAt ?? 0) - (requests[at]?.receivedAt ?? 0);
    const stepTime = (from: number) =>
      median(openings.slice(from, from + 10).flatMap(({ at }) => [1, 2, 3, 4].map((i) => gap(at + i))));
    const [early = 0, late = 0] = [sizes[1], sizes.at(-1)];
    return [
      {
        name: "restores with the first prompt and the latest handoff",
        measured: `${whole}`,
        baseline: `${requests.filter(({ kind }) => kind === "summary").length} compactions`,
        target: `${COMPACTIONS}`,
        met: whole === COMPACTIONS,
      },
      ratio(
        "a step in the last ten contexts, the host's own time included",
        stepTime(COMPACTIONS - 11),
        ["the first ten", stepTime(0)],
        1.25,
      ),
      {
        name: "the last snapshot",
        measured: `${late} bytes`,
        baseline: `the second, ${early} bytes`,
        target: "within 5%",
        met: late <= early * 1.05,
      },
    ];
  } finally {
    await box.dispose();
  }
}
