import { readFileSync } from "node:fs";
import { join } from "node:path";
import { IN_PROCESS_HOSTS } from "../e2e/other-hosts/in-process.ts";
import { play, read } from "../e2e/rig/agent.ts";
import { cli } from "../e2e/rig/process.ts";
import { createSandbox } from "../e2e/rig/sandbox.ts";
import { type Figure, median, ratio } from "./figure.ts";
import { emptyNode, race } from "./processes.ts";

const SHORT = 30;
const STEPS = 10 * SHORT;
const SAMPLE = 20;

// A step of these hosts varies by more than the plugin costs, so the time is taken inside the real host. These
// loaders stand in for the installed one, and write the time spent in all our hooks from each request to the next.

const TIMER = `
import { appendFileSync } from "node:fs";
import { createRequire } from "node:module";
const plugin = createRequire(import.meta.url)(process.env.BUNDLE).default;
let spent = 0;
const timed = (name, hook) => (...args) => {
  const start = performance.now();
  const done = (result) => {
    spent += performance.now() - start;
    if (/transform|context_with_system/.test(name)) {
      appendFileSync(process.env.TIMES, spent + "\\n");
      spent = 0;
    }
    return result;
  };
  // To await a hook that has already ended would count the host's next work as ours.
  const result = hook(...args);
  return result instanceof Promise ? result.then(done) : done(result);
};`;

const LOADERS = {
  opencode: {
    folder: ".config/opencode",
    file: "plugins/context-guardian.js",
    text: `${TIMER}
const wrap = ([name, hook]) => [name, typeof hook === "function" ? timed(name, hook) : hook];
export default { id: plugin.id, server: async (input) => Object.fromEntries(Object.entries(await plugin.server(input)).map(wrap)) };`,
  },
  pi: {
    folder: ".pi/agent",
    file: "extensions/context-guardian.js",
    text: `${TIMER}
export default (pi) => plugin({ ...pi, on: (name, hook) => pi.on(name, timed(name, hook)) });`,
  },
};

export async function inProcess(): Promise<Figure[]> {
  const figures: Figure[] = [];
  for (const { name, connect, run } of IN_PROCESS_HOSTS) {
    const box = createSandbox();
    try {
      const moves = Array.from({ length: STEPS }, (_, i) => ({
        tokens: 10_000 + 250 * i,
        tools: [read(box.write(`file-${i}.txt`, "Some text.\n".repeat(50)))],
      }));
      await connect(box, play(moves));
      await cli(box, ["install", "--host", name, "--yes"]);
      const { folder, file, text } = LOADERS[name];
      box.write(join(box.home, folder, file), text);
      const BUNDLE = join(box.home, folder, `context-guardian/plugin/dist/${name}.cjs`);
      const TIMES = join(box.root, "times");
      await run(box, "Read them all.", { env: { BUNDLE, TIMES } });

      const times = readFileSync(TIMES, "utf8").trim().split("\n").map(Number);
      if (times.length !== STEPS + 1) throw new Error(`${name} made ${times.length} requests`);
      const { empty } = race(box, { empty: emptyNode(box) }, 30);
      const upTo = (step: number) => median(times.slice(step - SAMPLE, step));
      for (const step of [SHORT, STEPS])
        figures.push(
          ratio(`${name}: a quiet step, ${step} steps in`, upTo(step), ["an empty Node script", empty], 0.1),
        );
      figures.push(
        ratio(`${name}: in a session ten times as long`, upTo(STEPS), ["the shorter one", upTo(SHORT)], 1.1),
      );
    } finally {
      await box.dispose();
    }
  }
  return figures;
}
