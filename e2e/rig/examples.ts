import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { type Reply, type Request, TASK } from "../../examples/scripted/script.ts";
import { sandbox } from "./fixture.ts";
import { start } from "./process.ts";
import { hasRedis, NO_REDIS } from "./redis.ts";

type Logged = Request & { reply: Reply; pid: number };

const TSX = pathToFileURL(createRequire(import.meta.url).resolve("tsx")).href;

const ANSWER = "All 60 tables are migrated. Table 7 skipped 3 rows with a null id.";

const NOTES = {
  headsUp: /Nothing is due yet/g,
  due: /A handoff is due, so/g,
  again: /A handoff is still due/g,
  record: /The context was started afresh/g,
};

/** Declares a test for each example in `folder`. Each is run by `node`, on the built packages installed there. */
export function testExamples(folder: string, node: string): void {
  async function run(name: string): Promise<{ stdout: string; requests: Logged[] }> {
    const box = sandbox();
    const log = box.write("requests.jsonl", "");
    const args = ["--import", TSX, join(folder, name, "index.ts")];
    const { status, stdout, stderr } = await start(box, node, args, { env: { EXAMPLE_REQUESTS: log } });
    expect(status, stderr).toBe(0);
    const lines = readFileSync(log, "utf8").trim().split("\n");
    return { stdout, requests: lines.map((line) => JSON.parse(line)) };
  }

  test.each(["own-loop", "ai-sdk", "langchain", "agent-sdk"])(
    "%s is reminded until it saves, goes on from its handoff and first prompt, and recalls an early result",
    async (name) => {
      const { stdout, requests } = await run(name);
      expectOneRotation(requests);
      expect(stdout.split("\n").filter((line) => line === ANSWER)).toHaveLength(1);
    },
  );

  test("fleet: another worker goes on from the handoff of the one that was killed", async ({ skip }) => {
    skip(!hasRedis(), NO_REDIS);
    const { stdout, requests } = await run("fleet");
    const ofJob = (name: string) => requests.filter(({ text }) => text.includes(`Database ${name}`));
    const shop = ofJob("shop");
    expectOneRotation(shop);
    expectOneRotation(ofJob("blog"));
    const takeover = shop.find(({ pid }) => pid !== shop[0]?.pid);
    expect(takeover?.latest).toContain("Tables 1 to 52 are done");
    expect(stdout).toContain("the doomed worker was killed");
    expect(stdout).toContain(`shop: ${ANSWER}`);
  });
}

function expectOneRotation(requests: Logged[]): void {
  // Every step runs two tools, so a reminder for each tool would show here.
  const notes = requests.flatMap(({ latest }) =>
    Object.entries(NOTES).flatMap(([kind, pattern]) => latest.match(pattern)?.map(() => kind) ?? []),
  );
  expect(notes).toEqual(["headsUp", "due", "again", "again", "record"]);

  const save = requests.findIndex(({ reply }) => reply.calls[0]?.name === "save_handoff");
  const handoff = String(requests[save]?.reply.calls[0]?.input.handoff);
  const fresh = requests[save + 1]?.text;
  for (const line of handoff.split("\n")) expect(fresh).toContain(line);
  expect(fresh?.split(TASK.replace("tr0ub4dor-99", "[masked]"))).toHaveLength(2);
  expect(fresh?.match(/user \(p\w{7}\):/g)).toHaveLength(1);
  expect(fresh).not.toMatch(/(?<! {2})table \d+ migrated|Please save it|tr0ub4dor/);

  const tables = requests.flatMap(({ reply }) => reply.calls.flatMap(({ input }) => input.table ?? []));
  expect(tables).toEqual(Array.from({ length: 60 }, (_, i) => i + 1));
}
