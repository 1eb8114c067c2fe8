import { execFileSync } from "node:child_process";
import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import {
  lines,
  prompt,
  response,
  result,
  use,
} from "../../packages/hooks/src/hosts/claude-code/fixtures/rows.ts";
import { handoff, indented, namedFile } from "../rig/agent.ts";
import { sandbox } from "../rig/fixture.ts";
import { cli } from "../rig/process.ts";

function transcript(box, name, counts) {
  const steps = counts.flatMap((used) => {
    const call = use("Read", { file_path: "a.ts" }, "x".repeat(2850));
    return [...response(used, [call]), result(call)];
  });
  return box.write(join(box.root, `${name}.jsonl`), lines([prompt(`Sell ${name}.\x1b[2J`), steps]));
}

/** A session that has taken one step, by the hook. */
async function session(box, id, counts) {
  const common = { session_id: id, transcript_path: transcript(box, id, counts), cwd: box.project };
  const hook = async (hook_event_name) => {
    const { stdout } = await cli(box, ["hook"], {
      stdin: JSON.stringify({ ...common, hook_event_name, tool_calls: [] }),
    });
    return stdout && JSON.parse(stdout).hookSpecificOutput.additionalContext;
  };
  return { hook, said: await hook("PostToolBatch") };
}
const json = async (box, args) => JSON.parse((await cli(box, [...args, "--json"])).stdout);

test("status --json gives every figure, and where it came from", async () => {
  const box = sandbox();
  const { said } = await session(box, "apples", [140_000, 142_000, 144_000]);
  expect(await json(box, ["status"])).toEqual({
    session: "apples",
    host: "claude-code",
    model: "claude-sonnet-4-6",
    enabled: true,
    state: "windDown",
    used: 144_000,
    pending: 1010,
    limit: 167_000,
    window: 200_000,
    percent: 86.8,
    windowPercent: 72,
    sources: {
      used: "transcript",
      pending: "estimate",
      limit: "predicted",
      window: "model",
      percent: "count",
    },
    atLimit: "compacts",
    thresholds: { headsUp: 125_250, windDown: 141_950, emergency: 158_650 },
    crossedAt: expect.stringMatching(/^\d{4}-/),
    stepsLeft: 10,
    toolCalls: 3,
    tools: [{ name: "Read", calls: 3, tokens: 3006 }],
    handoff: { path: namedFile(said), savedAt: null, ageSeconds: null },
  });
  expect((await cli(box, ["status"])).stdout).toMatch(
    /86\.8% of the limit.*Host shows +about 72% of the window/s,
  );
});

test("status gives the state of the fill that it shows, which may have moved since the last step", async () => {
  const box = sandbox();
  await session(box, "apples", [144_000]);
  transcript(box, "apples", [144_000, 20_000]);
  expect(await json(box, ["status"])).toMatchObject({ state: "normal", used: 20_000 });
});

test("status and checkpoint read any transcript, and store nothing", async () => {
  const box = sandbox();
  const file = transcript(box, "pears", [130_000]);
  expect(await json(box, ["status", "--transcript", file])).toMatchObject({
    state: "headsUp",
    used: 130_000,
    session: null,
  });
  expect((await cli(box, ["checkpoint", "--transcript", file])).stdout).toContain("): Sell pears.\n");
  expect(existsSync(box.state)).toBe(false);
});

test("a config mistake is named by file, key and what is allowed, and fails the command", async () => {
  const box = sandbox();
  const config = box.write(join(box.home, ".config/context-guardian/config.json"), { reminders: "often" });
  expect(await cli(box, ["status", "--transcript", transcript(box, "t", [9000])])).toMatchObject({
    status: 1,
    stderr: `context-guardian: ${config}: "reminders" must be one of persistent, once\n`,
  });
});

test.each([
  [["status"], "No guarded session"],
  [["status", "--session", "nope"], 'There is no session "nope"'],
  [["status", "--transcript", "missing.jsonl"], "missing.jsonl: no such file"],
  [["checkpoint", "--transcript", "README.md"], "no row in it is from"],
  [["resume"], "no earlier work"],
  [["budget", "--agents", "many"], "whole number"],
  [["hook", "--host", "nope"], "Allowed choices are claude-code"],
])("%j fails and names the cause", async (args, cause) => {
  expect(await cli(sandbox(), args)).toEqual({
    status: 1,
    stdout: "",
    stderr: expect.stringContaining(cause),
  });
});

test("resume lists this project's handoffs, takes the latest, and lets any be picked", async () => {
  const box = sandbox();
  for (const id of ["apples", "pears"]) {
    const { said, hook } = await session(box, id, [145_000]);
    box.write(namedFile(said), handoff(id));
    await hook("SessionEnd");
  }
  expect((await cli(box, ["resume", "--list"])).stdout).toMatch(
    /^pears +handoff.*Sell pears\.\napples +handoff.*Sell apples\.\n$/,
  );
  expect((await cli(box, ["resume"])).stdout).toContain(indented(handoff("pears")));
  expect(await json(box, ["resume", "--session", "app"])).toMatchObject({
    session: "apples",
    nextAction: expect.stringContaining("run the tests (apples)"),
    prompt: expect.stringContaining("Sell apples."),
  });
  expect((await cli(box, ["resume"], { cwd: box.home })).status).toBe(1);
});

test("mute silences a session until unmute", async () => {
  const box = sandbox();
  const { hook } = await session(box, "apples", [145_000]);
  await cli(box, ["mute"]);
  expect(await hook("PostToolBatch")).toBe("");
  await cli(box, ["unmute"]);
  expect(await hook("PostToolBatch")).toContain("still due");
});

test.each([
  [20_000, "go on"],
  [120_000, "delegate"],
  [140_000, "hand off first"],
])("at %i tokens, budget's advice on reading 100 KB is to %s", async (used, advice) => {
  const box = sandbox();
  box.write("src/big.ts", "x".repeat(100_000));
  const verdict = await json(box, [
    "budget",
    "--transcript",
    transcript(box, "t", [used]),
    "--files",
    "src/**",
  ]);
  expect(verdict).toMatchObject({ advice, room: 167_000 - used - 1010, costs: [{ basis: "measured" }] });
});

test("budget with no plan, or one in plain words, gives the room and how to ask for more", async () => {
  const box = sandbox();
  const args = ["budget", "--transcript", transcript(box, "t", [20_000])];
  for (const words of [[], ["can", "I", "refactor the cart?"]]) {
    const { status, stdout } = await cli(box, [...args, ...words]);
    expect(stdout).toMatch(
      /^145,990 of 167,000 tokens are left\. A handoff is due in 120,940 tokens\.\n.*--agents N/,
    );
    expect(status).toBe(0);
  }
});

test("export refuses to put its file in the place of a pipe", async () => {
  const box = sandbox();
  const transcript_path = box.write(join(box.root, "t.jsonl"), lines([prompt("Add a discount.")]));
  const ended = { hook_event_name: "SessionEnd", session_id: "one", transcript_path, cwd: box.project };
  await cli(box, ["hook"], { stdin: JSON.stringify(ended) });
  const pipe = join(box.root, "pipe");
  execFileSync("mkfifo", [pipe]);
  expect((await cli(box, ["export", "--output", pipe])).stderr).toContain("not a regular file");
  expect(statSync(pipe).isFIFO()).toBe(true);
});
