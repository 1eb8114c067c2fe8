import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, onTestFinished, test } from "vitest";
import { ROOT, start } from "../e2e/rig/process.ts";
import { hasRedis, NO_REDIS } from "../e2e/rig/redis.ts";
import { createSandbox } from "../e2e/rig/sandbox.ts";
import { TASK } from "./scripted/script.ts";

const tsx = pathToFileURL(createRequire(import.meta.url).resolve("tsx")).href;

/** Runs an example on the built packages, and returns what its model received. */
async function run(name) {
  const box = createSandbox();
  onTestFinished(box.dispose);
  const log = box.write("requests.jsonl", "");
  const args = ["--import", tsx, join(ROOT, "examples", name, "index.ts")];
  const { status, stdout, stderr } = await start(box, process.execPath, args, {
    env: { EXAMPLE_REQUESTS: log },
  });
  expect(status, stderr).toBe(0);
  const lines = readFileSync(log, "utf8").trim().split("\n");
  return { stdout, requests: lines.map((line) => JSON.parse(line)) };
}

const KINDS = {
  headsUp: /Nothing is due yet/g,
  due: /A handoff is due, so/g,
  again: /A handoff is still due/g,
  record: /The context was started afresh/g,
};

function expectOneRotation(requests) {
  // Every step runs two tools, so a reminder for each tool would show here.
  const notes = requests.flatMap(({ latest }) =>
    Object.entries(KINDS).flatMap(([kind, pattern]) => latest.match(pattern)?.map(() => kind) ?? []),
  );
  expect(notes).toEqual(["headsUp", "due", "again", "again", "record"]);

  const save = requests.findIndex(({ reply }) => reply.calls[0]?.name === "save_handoff");
  const fresh = requests[save + 1].text;
  for (const line of requests[save].reply.calls[0].input.handoff.split("\n")) expect(fresh).toContain(line);
  expect(fresh.split(TASK)).toHaveLength(2);
  expect(fresh).toContain("Prompt 1 of 1, from the user");
  expect(fresh).not.toMatch(/table \d+ migrated|Please save it/);

  const tables = requests.flatMap(({ reply }) => reply.calls.flatMap(({ input }) => input.table ?? []));
  expect(tables).toEqual(Array.from({ length: 60 }, (_, i) => i + 1));
}

test.each(["own-loop", "ai-sdk", "langchain", "agent-sdk"])(
  "%s climbs, is reminded until it saves, and goes on from its handoff and first prompt",
  async (name) => {
    const { stdout, requests } = await run(name);
    expectOneRotation(requests);
    expect(stdout.match(/^All 60 tables are migrated\.$/gm)).toHaveLength(1);
  },
);

test("fleet: another worker goes on from the handoff of the one that was killed", async ({ skip }) => {
  skip(!hasRedis(), NO_REDIS);
  const { stdout, requests } = await run("fleet");
  const [shop, blog] = ["shop", "blog"].map((name) =>
    requests.filter(({ text }) => text.includes(`Database ${name}`)),
  );
  expectOneRotation(shop);
  expectOneRotation(blog);
  const takeover = shop.find(({ pid }) => pid !== shop[0].pid);
  expect(takeover.latest).toContain("Tables 1 to 52 are done");
  expect(stdout).toContain("the doomed worker was killed");
  expect(stdout).toContain("shop: All 60 tables are migrated.");
});

test("all the code on the embedding page is an example's own", () => {
  const page = readFileSync(join(ROOT, "docs/embedding.md"), "utf8");
  const blocks = [...page.matchAll(/(?:\(\.\.\/(examples\/\S+\.ts)\):\n\n)?```ts\n(.*?)```/gs)];
  expect(blocks.length).toBeGreaterThanOrEqual(5);
  for (const [, file, code] of blocks) {
    expect(file, `no example is named above:\n${code}`).toBeDefined();
    const source = readFileSync(join(ROOT, file), "utf8");
    for (const passage of code.split("// …\n")) expect(source).toContain(passage);
  }
});
