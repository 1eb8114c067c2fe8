import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { bash, play, write } from "../rig/agent.ts";
import { codex, connectCodex } from "../rig/codex.ts";
import { sandbox } from "../rig/fixture.ts";
import { connectGemini, gemini } from "../rig/gemini.ts";
import { cli } from "../rig/process.ts";

// Each old release is fetched from npm, and writes a transcript that the built command then reads.

const TASK = "Add a discount to the cart.";
const moves = () =>
  play([
    { tokens: 21_000, tools: [write("cart.js", "total"), bash("node no-such-test.js")] },
    { tokens: 23_000, text: "The test is missing." },
  ]);

async function expectUnderstood(box, folder) {
  const name = readdirSync(folder, { recursive: true }).find((each) => each.endsWith(".jsonl"));
  const run = async (...args) => (await cli(box, [...args, "--transcript", join(folder, name)])).stdout;
  expect(JSON.parse(await run("status", "--json")).used).toBe(23_000);
  const record = await run("checkpoint");
  for (const part of [
    TASK,
    "cart.js",
    "$ node no-such-test.js",
    "Cannot find module",
    "The test is missing.",
  ])
    expect(record).toContain(part);
  expect(record).not.toMatch(/environment_context|session_context|not understood/);
}

test.each(["0.130.0", "0.150.0"])("Codex %s", async (version) => {
  const box = sandbox();
  await connectCodex(box, moves(), "", version);
  expect((await codex(box, TASK, { trusted: false })).status).toBe(0);
  await expectUnderstood(box, join(box.home, ".codex/sessions"));
});

test("Gemini CLI 0.47.0", async () => {
  const box = sandbox();
  await connectGemini(box, moves(), {}, "0.47.0");
  expect((await gemini(box, TASK)).status).toBe(0);
  await expectUnderstood(box, join(box.home, ".gemini/tmp"));
});
