import { chmodSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { bash, handoff, heard, play, save, work } from "../rig/agent.ts";
import { claude, connectModel } from "../rig/claude.ts";
import { loggedErrors, sandbox } from "../rig/fixture.ts";
import { cli, until } from "../rig/process.ts";
import { optionsFor } from "../rig/set-ups.ts";
import { HAS_TMUX, openClaude } from "../rig/terminal.ts";

const TASK = "Add a discount to the cart, and never touch the tax code.";
const ROTATE = { env: { CONTEXT_GUARDIAN_AFTER_HANDOFF: "rotate" } };
const WITH_A_MOD = ["the mod", "managed settings"];
const OPUS = "claude-opus-5-6";

const context = (mark, ending = "Handed off.") => [
  work(20_000),
  work(145_000),
  save(146_000, handoff(mark)),
  { tokens: 147_000, text: ending },
];
const THREE_CONTEXTS = [
  ...context("ONE"),
  ...context("TWO"),
  work(20_000),
  { text: "All shipped.\nSTATUS: done" },
];
const openings = ({ requests }) => requests.filter((request) => heard(request).includes("restore"));

function expectThreeContexts(model) {
  expect(model.requests.filter(({ kind }) => kind === "summary")).toEqual([]);
  const found = openings(model).map(({ text }) => [
    text.includes(TASK),
    /# Handoff (\w+)/.exec(text)[1],
    text.includes('"command":"echo working"'),
  ]);
  expect(found).toEqual([
    [true, "ONE", false],
    [true, "TWO", false],
  ]);
}

/** The host does not wait for a mod's `turn.start`, and a scripted model can outrun it as no real one does. */
const onceTheLimitIsKnown = (box, reply) => async () => {
  const sessions = join(box.state, "sessions");
  await until("the limit", () =>
    readFileSync(join(sessions, readdirSync(sessions)[0], "session.json"), "utf8").includes(
      '"source":"host"',
    ),
  );
  return reply;
};

describe.each(WITH_A_MOD)("with %s", (setUp) => {
  test("--autocompact 250000 brings the first request at 85% of 217,000", async () => {
    const box = sandbox();
    const model = await connectModel(
      box,
      play([onceTheLimitIsKnown(box, work(20_000)), work(170_000), work(183_500), work(184_500)]),
    );
    await claude(box, TASK, optionsFor(box, setUp, { model: OPUS, args: ["--autocompact", "250000"] }));
    expect(model.requests.map(heard)).toEqual(["-", "-", "headsUp", "-", "due"]);
    expect(JSON.parse((await cli(box, ["status", "--json"])).stdout)).toMatchObject({
      limit: 217_000,
      sources: { limit: "host" },
    });
  });

  test("a task goes through three contexts under -p", async () => {
    const box = sandbox();
    const model = await connectModel(box, play(THREE_CONTEXTS));
    const { status, stdout } = await claude(box, TASK, optionsFor(box, setUp, ROTATE));
    expect([status, stdout]).toEqual([0, expect.stringMatching(/STATUS: done\n$/)]);
    expectThreeContexts(model);
    expect(model.requests[3].latest).toMatch(/Handoff saved\. Please end your turn/);
    expect(loggedErrors(box)).toBe("");
  });

  test.skipIf(!HAS_TMUX)("a task goes through three contexts in the terminal, with no keypress", async () => {
    const box = sandbox();
    const model = await connectModel(box, play(THREE_CONTEXTS));
    const terminal = await openClaude(box, optionsFor(box, setUp, ROTATE));
    await terminal.submit(TASK);
    await terminal.waitFor("All shipped.");
    expectThreeContexts(model);
  });

  test.skipIf(!HAS_TMUX)("the warning line shows while a handoff is due, and only then", async () => {
    const box = sandbox();
    await connectModel(
      box,
      play([
        work(145_000),
        { tokens: 145_000, text: "Turn one." },
        save(146_000, handoff("A")),
        { text: "Turn two." },
      ]),
    );
    const terminal = await openClaude(box, optionsFor(box, setUp));
    expect(terminal.screen()).not.toContain("handoff due");
    await terminal.submit(TASK);
    await terminal.waitFor(/Turn one\..*⚠.*handoff due: 145,\d+ of 167,000 tokens/s);
    await terminal.submit("Save it.");
    await terminal.waitFor("Turn two.");
    await until("the warning to go", () => !terminal.screen().includes("handoff due:"));
  });
});

test.each([
  [{ CLAUDE_AUTOCOMPACT_PCT_OVERRIDE: "50" }, "claude-sonnet-4-6", 90_000],
  [{ CLAUDE_CODE_MAX_CONTEXT_TOKENS: "128000" }, "glm-9", 95_000],
  [{ CLAUDE_CODE_MAX_OUTPUT_TOKENS: "8000" }, OPUS, 379_000],
])("with %j the host compacts %s just where we say, at %i", async (env, name, limit) => {
  const box = sandbox();
  const model = await connectModel(box, play([work(20_000), work(limit - 1000), work(limit)]));
  await claude(box, TASK, { model: name, env });
  expect(model.requests.map(({ kind }) => kind)).toEqual(["main", "main", "main", "summary", "main"]);
  expect(JSON.parse((await cli(box, ["status", "--json"])).stdout).limit).toBe(limit);
});

test("a quiet step starts no Node process", async () => {
  const box = sandbox();
  const log = box.write(join(box.root, "node.log"), "");
  chmodSync(
    box.write(
      join(box.root, "bin/node"),
      `#!/bin/sh\necho started >> '${log}'\nexec '${process.execPath}' "$@"\n`,
    ),
    0o755,
  );
  const started = [];
  const counting = () => {
    started.push(readFileSync(log, "utf8").length);
    return work(20_000);
  };
  await connectModel(box, play(Array(5).fill(counting)));
  await claude(box, TASK, { env: { PATH: `${box.root}/bin:${box.env.PATH}` } });
  expect(started[0]).toBeGreaterThan(0);
  expect(new Set(started).size).toBe(1);
});

test("the mod and the command hooks each pick up a context that the other began", async () => {
  const box = sandbox();
  const pause = { tokens: 145_500, text: "Pause." };
  const model = await connectModel(
    box,
    play([work(145_000), pause, work(145_600), pause, save(146_000, handoff("A"))]),
  );
  await claude(box, TASK);
  await claude(box, "Go on.", optionsFor(box, "command hooks alone", { args: ["--continue"] }));
  await claude(box, "Go on.", { args: ["--continue"] });
  expect(model.requests.map(heard)).toEqual(["-", "due", "again", "again", "again", "saved"]);
});

describe("it does not rotate", () => {
  const run = async (moves, options = ROTATE, box = sandbox()) => {
    const model = await connectModel(box, play(moves));
    const { stdout } = await claude(box, TASK, {
      ...options,
      args: ["--output-format=stream-json", "--verbose"],
    });
    return { model, stdout, rotations: openings(model).length };
  };

  test.each(["STATUS: done", "STATUS: blocked no API key"])("after %s", async (status) => {
    expect((await run(context("ONE", status))).rotations).toBe(0);
  });

  test("without a valid handoff, though it asks once more", async () => {
    const ending = { tokens: 147_000, text: "Saved, honestly." };
    const { model, rotations } = await run([work(145_000), save(146_000, "TODO"), ending, ending]);
    expect([rotations, model.requests.length]).toEqual([0, 4]);
  });

  test("past maxRotations, and says why", async () => {
    const { rotations, stdout } = await run(THREE_CONTEXTS, {
      env: { ...ROTATE.env, CONTEXT_GUARDIAN_MAX_ROTATIONS: "1" },
    });
    expect([rotations, stdout.includes("Rotation stopped after 1 rotation")]).toEqual([1, true]);
  });

  test("when a context makes no progress, and says why", async () => {
    const { rotations, stdout } = await run([...context("SAME"), ...context("SAME")]);
    expect([rotations, stdout.includes("made no progress")]).toEqual([1, true]);
  });

  test("with command hooks alone, where it carries on and says so once", async () => {
    const box = sandbox();
    const { model, rotations } = await run(
      context("ONE"),
      optionsFor(box, "command hooks alone", ROTATE),
      box,
    );
    expect(rotations).toBe(0);
    expect(model.requests.at(-1).text.match(/acts as "continue"/g)).toHaveLength(1);
    expect(model.requests.at(-1).latest).toMatch(/Handoff saved\. Carry on/);
  });

  test("until a background subagent has ended", async () => {
    const box = sandbox();
    const input = {
      description: "Wait",
      prompt: "Wait.",
      subagent_type: "general-purpose",
      run_in_background: true,
    };
    const parent = play([
      { tokens: 20_000, tools: [{ name: "Agent", input }] },
      ...context("ONE").slice(1, -1),
      () => {
        setTimeout(() => box.write("go", ""), 1500);
        return { tokens: 147_000, text: "Handed off." };
      },
      { tokens: 147_500, text: "Its report is in." },
      { text: "STATUS: done" },
    ]);
    const child = play([{ tools: [bash("until [ -e go ]; do sleep 0.1; done")] }, { text: "THE REPORT" }]);
    const model = await connectModel(box, (request) => (request.agentId ? child : parent)(request));
    await claude(box, TASK, ROTATE);
    const [reported, opened] = model.requests.slice(-2);
    expect([reported.latest.includes("THE REPORT"), reported.text.includes("echo working")]).toEqual([
      true,
      true,
    ]);
    expect(openings(model)).toEqual([opened]);
  });

  test.skipIf(!HAS_TMUX)("after the user interrupts", async () => {
    const box = sandbox();
    const moves = [
      ...context("ONE").slice(0, -1),
      () => new Promise(() => {}),
      { tokens: 147_000, text: "Turn two." },
      { tokens: 147_000, text: "Turn three." },
    ];
    const model = await connectModel(box, play(moves));
    const terminal = await openClaude(box, ROTATE);
    await terminal.submit(TASK);
    await until("the save", () => model.requests.length === 4);
    terminal.press("Escape");
    await terminal.waitFor("Interrupted");
    await terminal.submit("One question first.");
    await terminal.waitFor("Turn two.");
    await terminal.submit("And another.");
    await terminal.waitFor("Turn three.");
    expect(openings(model)).toEqual([]);
  });
});
