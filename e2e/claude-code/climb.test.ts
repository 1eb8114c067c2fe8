import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import {
  bash,
  handoff,
  heard,
  indented,
  namedFile,
  notesIn,
  play,
  read,
  save,
  work,
  write,
} from "../rig/agent.ts";
import { CLAUDE, claude, connectModel } from "../rig/claude.ts";
import { loggedErrors, sandbox } from "../rig/fixture.ts";
import { CLI, PLUGIN, start } from "../rig/process.ts";
import { optionsFor, pluginWith, SET_UPS } from "../rig/set-ups.ts";

const TASK = "Add a discount to the cart, and never touch the tax code.";

function climb(limit: number, mark: string) {
  const at = (percent: number) => Math.round((limit * percent) / 100);
  return [
    work(at(15)),
    work(at(60)),
    work(at(77)),
    work(at(86)),
    { tokens: at(87), tools: [bash("echo one"), bash("echo two"), bash("echo three")] },
    save(at(88), ""),
    save(at(92), handoff(mark)),
    work(at(93)),
    work(at(101)),
  ];
}
const CLIMB = ["-", "-", "headsUp", "due", "again", "again", "saved", "-"];

async function twoClimbs(box, limit: number, options) {
  const model = await connectModel(box, play([...climb(limit, "CLIMB-ONE"), ...climb(limit, "CLIMB-TWO")]));
  expect((await claude(box, TASK, options)).status).toBe(0);

  const requests = model.requests.filter(({ kind }) => kind === "main");
  expect(requests.map(heard)).toEqual(["-", ...CLIMB, "restore", ...CLIMB, "restore"]);
  expect(requests[6].latest).toContain("is empty");
  expect(requests[9].latest).toContain(indented(handoff("CLIMB-ONE")));
  expect(requests[18].latest).toContain(indented(handoff("CLIMB-TWO")));
  expect(requests[18].latest).toContain(TASK);
  expect(requests[18].latest).not.toContain(indented(handoff("CLIMB-ONE")));
  expect(requests[18].latest).toMatch(/saved a handoff, since replaced \[… h\w{7}]/);
  expect(namedFile(requests[4].latest)).not.toBe(namedFile(requests[13].latest));
  expect(loggedErrors(box)).toBe("");
  return model;
}

describe.each(SET_UPS)("with %s", (setUp) => {
  test.each([
    ["claude-sonnet-4-6", 167_000],
    ["claude-opus-5-6", 367_000],
  ])("%s is reminded until it saves, left in peace and restored, twice", async (model, limit) => {
    const box = sandbox();
    const { requests } = await twoClimbs(box, limit, optionsFor(box, setUp, { model }));
    expect(requests.find(({ kind }) => kind === "summary").latest).toContain(
      "Leave out every [context-guardian] reminder",
    );
  });

  test("a failed tool is followed by a reminder too, and the user's own hooks still run", async () => {
    const box = sandbox();
    const theirs = {
      hookSpecificOutput: { hookEventName: "PostToolBatch", additionalContext: "THEIR HOOK" },
    };
    const hooks = {
      PostToolBatch: [{ hooks: [{ type: "command", command: `echo '${JSON.stringify(theirs)}'` }] }],
    };
    box.write(join(box.home, ".claude/settings.json"), { hooks });
    const big = { tokens: 146_000, tools: [bash(`: ${"x".repeat(9000)}; seq 5000`)] };
    const model = await connectModel(
      box,
      play([work(145_000), { tokens: 145_500, tools: [bash("exit 3")] }, big]),
    );
    await claude(box, TASK, optionsFor(box, setUp));

    expect(model.requests.map(heard).slice(0, 3)).toEqual(["-", "due", "again"]);
    expect(notesIn(model.requests[3].latest)).toHaveLength(1);
    for (const { latest } of model.requests.slice(1)) expect(latest).toContain("THEIR HOOK");
  });

  test("a handoff still due when the turn ends is asked for with the next prompt", async () => {
    const box = sandbox();
    const model = await connectModel(box, play([work(145_000), { tokens: 146_000, text: "Done for now." }]));
    await claude(box, TASK, optionsFor(box, setUp));
    await claude(box, "Now the tests.", optionsFor(box, setUp, { args: ["--continue"] }));
    expect(model.requests.map(heard)).toEqual(["-", "due", "again"]);
  });

  test("handoff.path: an old file does not count, and a new save does", async () => {
    const box = sandbox();
    const path = box.write(".claude/ll-continue-prompt.md", handoff("OLD"));
    box.write(".context-guardian.json", { handoff: { path: ".claude/ll-continue-prompt.md" } });
    // The host guards .claude/, so the save goes through a script, as a project's own tooling would do it.
    box.write(
      "save.cjs",
      `require("fs").writeFileSync(${JSON.stringify(path)}, ${JSON.stringify(handoff("NEW"))})`,
    );
    const saving = { tokens: 148_000, tools: [bash("node save.cjs")] };
    const model = await connectModel(
      box,
      play([work(145_000), work(146_000), saving, work(149_000), work(168_000)]),
    );
    await claude(box, TASK, optionsFor(box, setUp));

    const requests = model.requests.filter(({ kind }) => kind === "main");
    expect(requests.map(heard).slice(0, 5)).toEqual(["-", "due", "again", "saved", "-"]);
    expect(namedFile(requests[1].latest)).toBe(path);
    expect(requests[1].latest).toContain("read it first");
    expect(requests[5].latest).toContain(indented(handoff("NEW")));
  });

  test("handoff.path: a denied write falls back on our own file", async () => {
    const box = sandbox();
    const path = box.write(".claude/ll-continue-prompt.md", handoff("OLD"));
    box.write(".context-guardian.json", { handoff: { path: ".claude/ll-continue-prompt.md" } });
    const moves = [
      work(145_000),
      { tokens: 146_000, tools: [read(path)] },
      save(147_000, handoff("A")),
      save(148_000, handoff("B")),
    ];
    const model = await connectModel(box, play(moves));
    await claude(box, TASK, optionsFor(box, setUp));

    expect(model.requests.map(heard)).toEqual(["-", "due", "again", "again", "saved"]);
    expect(namedFile(model.requests[3].latest)).toContain(box.state);
    expect(readFileSync(path, "utf8")).toBe(handoff("OLD"));
  });

  test("under stop, a turn that ends while a handoff is due is continued once", async () => {
    const box = sandbox();
    const ending = { tokens: 146_000, text: "Done for now." };
    const model = await connectModel(box, play([work(145_000), ending, ending]));
    await claude(box, TASK, optionsFor(box, setUp, { env: { CONTEXT_GUARDIAN_AFTER_HANDOFF: "stop" } }));
    expect(model.requests.map(heard)).toEqual(["-", "due", expect.stringContaining("lastCall")]);
    expect(model.requests[2].latest).toContain("print the continuation prompt");
  });

  test("with no count, it estimates from the tool traffic and says so", async () => {
    const box = sandbox();
    const model = await connectModel(box, play(Array(4).fill({ tokens: 0, tools: [bash("seq 5000")] })));
    await claude(box, TASK, optionsFor(box, setUp, { env: { CONTEXT_GUARDIAN_LIMIT: "50000" } }));
    expect(model.requests.at(-1).text).toMatch(/about \d+% \(estimated\).*handoff is due/);
  });

  test("an unusable state folder stops neither the host nor the reminder", async () => {
    const box = sandbox();
    const env = { CONTEXT_GUARDIAN_HOME: box.write("a-file", ""), TMPDIR: box.root };
    const model = await connectModel(box, play([work(145_000)]));
    expect(await claude(box, TASK, optionsFor(box, setUp, { env }))).toMatchObject({
      status: 0,
      stdout: "Finished.\n",
    });
    expect(model.requests.map(heard)).toEqual(["-", "due"]);
    expect(readFileSync(join(box.root, `context-guardian-${process.getuid()}.log`), "utf8")).toMatch(
      /ENOTDIR|EEXIST/,
    );
  });
});

describe("with plain PostToolUse hooks in the user's own settings", () => {
  function ownHooks(box) {
    const hook = [{ hooks: [{ type: "command", command: `node "${CLI}" hook` }] }];
    const events = ["PostToolUse", "PreToolUse", "PermissionRequest", "SessionStart", "PreCompact"];
    box.write(join(box.home, ".claude/settings.json"), {
      hooks: Object.fromEntries(events.map((name) => [name, hook])),
    });
  }

  test("there is one reminder a step, through two climbs", async () => {
    const box = sandbox();
    ownHooks(box);
    await twoClimbs(box, 167_000, { plugin: null });
  });

  test("beside the plugin, nothing is said twice", async () => {
    const box = sandbox();
    ownHooks(box);
    await twoClimbs(box, 167_000, {});
  });

  test("a denied write to handoff.path, which fires no hook, falls back on our own file", async () => {
    const box = sandbox();
    ownHooks(box);
    box.write(".context-guardian.json", { handoff: { path: ".claude/ll-continue-prompt.md" } });
    const moves = [work(145_000), save(146_000, handoff("A")), work(147_000), save(148_000, handoff("B"))];
    const model = await connectModel(box, play(moves));
    await claude(box, TASK, { plugin: null });
    expect(model.requests.map(heard)).toEqual(["-", "due", "-", "again", "saved"]);
  });
});

describe("approval", () => {
  test.each(["default", "acceptEdits", "plan", "dontAsk"])(
    "the handoff is written in %s mode",
    async (mode) => {
      const box = sandbox();
      const look = { tokens: 145_000, tools: [read(join(box.project, "README.md"))] };
      const model = await connectModel(box, play([look, save(146_000, handoff("A"))]));
      await claude(box, TASK, { args: ["--permission-mode", mode] });
      expect(model.requests.map(heard)).toEqual(["-", "due", "saved"]);
    },
  );

  test("no other file is, even in our folder", async () => {
    const box = sandbox();
    const beside = ({ text }) => ({
      tokens: 146_000,
      tools: [write(namedFile(text).replace("handoff-1", "handoff-2"), "x")],
    });
    const model = await connectModel(box, play([work(145_000), beside]));
    await claude(box, TASK);
    expect(model.requests[2].latest).toContain("haven't granted");
  });
});

test("without Node, the hooks stay quiet and the host goes on", async () => {
  const box = sandbox();
  const model = await connectModel(
    box,
    play([{ tokens: 145_000, tools: [read(join(box.project, "README.md"))] }]),
  );
  const plugin = pluginWith(box, (config) => delete config.modules);
  const run = await claude(box, TASK, {
    plugin,
    env: { PATH: box.root },
    args: ["--output-format=stream-json", "--verbose"],
  });
  expect(run.status).toBe(0);
  expect(run.stdout).not.toContain("not found");
  expect(model.requests.map(heard)).toEqual(["-", "-"]);
});

test("claude plugin validate passes", async () => {
  for (const manifest of ["plugin.json", "marketplace.json"]) {
    const { status, stdout } = await start(sandbox(), CLAUDE, [
      "plugin",
      "validate",
      join(PLUGIN, ".claude-plugin", manifest),
    ]);
    expect(stdout).toContain("Validation passed");
    expect(status).toBe(0);
  }
});
