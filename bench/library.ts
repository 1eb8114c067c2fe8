import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { createGuardian, machine } from "@context-guardian/core";
import { initialTransition, transition } from "xstate";
import { hasRedis, NO_REDIS } from "../e2e/rig/redis.ts";
import { type Figure, median, ratio } from "./figure.ts";
import { race } from "./redis-race.ts";

const LIMIT = 180_000;
const STEPS = 2000;
const ROUNDS = 15;
const CONTEXTS = 2000;
const PROMPTS = 200;
const RACE = 2000;

export async function library(): Promise<Figure[]> {
  return [await quietStep(), ...(await manyPrompts()), await memory(), await redisRace()];
}

async function quietStep(): Promise<Figure> {
  const guardian = createGuardian({ limit: LIMIT });
  let [snapshot] = initialTransition(machine, {});
  const samples = { guarded: [] as number[], bare: [] as number[] };
  // The two take turns, so that the machine's load falls on both alike. The median leaves out the warm-up.
  for (let round = 0; round < ROUNDS; round++) {
    const start = performance.now();
    for (let i = 0; i < STEPS; i++) await guardian.step("quiet", { used: 50_000 + i, pending: 500 });
    const middle = performance.now();
    for (let i = 0; i < STEPS; i++) {
      const reading = { used: 50_000 + i, pending: 500, limit: LIMIT };
      [snapshot] = transition(machine, snapshot, { type: "step", at: i, reading });
    }
    samples.guarded.push(middle - start);
    samples.bare.push(performance.now() - middle);
  }
  if ((await guardian.status("quiet")).tokens !== snapshot.context.tokens)
    throw new Error("The two runs differ");
  const name = `${STEPS} quiet steps with the in-memory store`;
  return ratio(name, median(samples.guarded), ["bare xstate transitions", median(samples.bare)], 3);
}

/** A caller gives either each new prompt, or its whole history each time. */
async function manyPrompts(): Promise<Figure[]> {
  const time = async (count: number, givesHistory: boolean) => {
    const guardian = createGuardian({ limit: LIMIT });
    const history: string[] = [];
    const start = performance.now();
    for (let i = 0; i < count; i++) {
      history.push(`Prompt ${i}: move the orders table to the new schema, and keep its indexes as they are.`);
      await guardian.prompt("many", givesHistory ? history : (history[i] as string));
    }
    const milliseconds = performance.now() - start;
    if (!(await guardian.reset("many")).includes(`Prompt ${count - 1}:`))
      throw new Error("A prompt was lost");
    return milliseconds;
  };
  const figures: Figure[] = [];
  for (const givesHistory of [false, true]) {
    const [few, many]: [number[], number[]] = [[], []];
    for (let round = 0; round < 5; round++) {
      few.push(await time(PROMPTS, givesHistory));
      many.push(await time(10 * PROMPTS, givesHistory));
    }
    const name = `${10 * PROMPTS} prompts, ${givesHistory ? "each with the whole history" : "one at a time"}`;
    figures.push(ratio(name, median(many), [`${PROMPTS} prompts`, median(few)], 15));
  }
  return figures;
}

/** Each context has been through a climb: prompted, reminded at several steps, and handed off. */
async function memory(): Promise<Figure> {
  setFlagsFromString("--expose-gc");
  const collect = runInNewContext("gc");
  const heap = () => {
    collect();
    return process.memoryUsage().heapUsed;
  };
  const guardian = createGuardian({ limit: LIMIT });
  const before = heap();
  let texts = 0;
  for (let i = 0; i < CONTEXTS; i++) {
    const id = `context-${i}`;
    const prompt = `Migrate the tables of database ${i}.`;
    const handoff = `Half of the tables of database ${i} are done. Next action: go on with the orders table.`;
    texts += prompt.length + handoff.length;
    await guardian.prompt(id, prompt);
    for (let step = 0; step < 8; step++) {
      await guardian.step(id, { used: 155_000 + 1000 * step, stepId: `call_${crypto.randomUUID()}` });
    }
    await guardian.save(id, handoff);
  }
  const each = (heap() - before - texts) / CONTEXTS;
  // This also keeps the guardian alive until the heap is measured.
  if ((await guardian.status("context-0")).state !== "handedOff") throw new Error("A context was lost");
  return {
    name: `heap for each of ${CONTEXTS} live contexts, beside its texts`,
    measured: `${Math.round(each)} bytes`,
    baseline: "the heap before them",
    target: "at most 5000 bytes",
    met: each <= 5000,
  };
}

async function redisRace(): Promise<Figure> {
  const result = hasRedis() ? await race(RACE) : undefined;
  return {
    name: "updates lost by two processes racing on one Redis key",
    measured: result ? `${2 * RACE - result.kept} (${result.conflicts} conflicts retried)` : NO_REDIS,
    baseline: `${2 * RACE} sent`,
    target: "none",
    met: result?.kept === 2 * RACE && result.conflicts > 0,
  };
}
