import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { digestOf } from "@context-guardian/core/internal";
import { expect, test } from "vitest";
import { hashOf, openLedger } from "../../packages/cli/src/run/ledger.ts";
import { idOf } from "../../packages/core/src/journal/line.ts";
import { lines, prompt, response, use } from "../../packages/hooks/src/hosts/claude-code/fixtures/rows.ts";
import { nodeSystem } from "../../packages/hooks/src/state/node-system.ts";
import { handoff, indented } from "../rig/agent.ts";
import { loggedErrors, sandbox } from "../rig/fixture.ts";
import { cli } from "../rig/process.ts";

// Each sample is what a release stored. Every later release must open it, so none may be edited.

const ID = "00000000-0000-4000-8000-000000000001";
const sample = (name, folder = 1) =>
  readFileSync(new URL(`fixtures/${folder}/${name}`, import.meta.url), "utf8");

/** A sandbox with a stored session, whose hooks can be called. */
function stored() {
  const box = sandbox();
  const place = (name, path) =>
    box.write(
      join(box.state, path),
      sample(name).replaceAll("/home/dev/shop", box.project).replaceAll("/home/dev", box.home),
    );
  place("session.json", `sessions/${ID}/session.json`);
  for (const name of ["snapshot.json", "checkpoint.json", "saved.md"])
    place(name, `sessions/${ID}/main/${name}`);

  const transcript_path = box.write(join(box.root, "t.jsonl"), "");
  const run = async (args, payload) => {
    const stdin =
      payload && JSON.stringify({ session_id: ID, transcript_path, cwd: box.project, ...payload });
    const { stdout } = await cli(box, args, { stdin });
    expect(loggedErrors(box)).toBe("");
    return stdout;
  };
  const step = (session_id, used) => {
    const call = use();
    box.write(transcript_path, lines(response(used, [call])));
    return run(["hook"], { hook_event_name: "PostToolBatch", session_id, tool_calls: [call] });
  };
  return { box, place, run, step, projectDir: `projects/${digestOf(box.project)}` };
}

test("a session, its snapshot, checkpoint and handoff", async () => {
  const { run, step } = stored();
  const prompt = await run(["resume"]);
  expect(prompt).toMatch(
    /Add a discount to the cart\..*npm test.*2 tests failed.*Write the discount tests.*cart\.js/s,
  );
  expect(prompt).toContain(indented(handoff("STORED")));
  expect(await step(ID, 148_000)).toBe("");
  expect(JSON.parse(await run(["status", "--json"]))).toMatchObject({
    state: "handedOff",
    sources: { limit: "host" },
  });
});

test("a checkpoint of format 2, with a page of its journal", async () => {
  const { box, run } = stored();
  for (const name of ["checkpoint.json", "journal-1.jsonl"])
    box.write(join(box.state, `sessions/${ID}/main/${name}`), sample(name, 2));
  const record = await run(["checkpoint"]);
  expect(record).toMatch(
    /Prices are in cents.*user \(.*Add a discount.*user \(.*Round the total.*STORED.*discount tests.*a\.js/s,
  );
  expect(await run(["recall", "1400"])).toContain("seq 1 1400");
});

test.each([
  ["a checkpoint of format 3", "checkpoint.json"],
  ["the copy of what must outlast a checkpoint", "journal-0.jsonl"],
])("%s, with the values that it masked and erased", async (_, file) => {
  const { box } = stored();
  const main = join(box.state, `sessions/${ID}/main`);
  rmSync(join(main, "checkpoint.json"));
  for (const name of [file, "journal-1.jsonl"]) box.write(join(main, name), sample(name, 3));
  await cli(box, ["pin", "Try Plum-4417-kite, or open sesame."]);
  expect((await cli(box, ["checkpoint"])).stdout).toMatch(
    /Prices are in cents.*Try \[masked\], or \[forgotten\].*Add a discount.*STORED/s,
  );
  expect(loggedErrors(box).includes("checkpoint is missing")).toBe(file !== "checkpoint.json");
});

test("a repository's pins, the list of what was forgotten, and an exported task", async () => {
  const { box, run } = stored();
  const pins = join(box.state, "pins", digestOf(join(box.project, ".git")));
  box.write(join(pins, "checkpoint.json"), sample("project-pins.json", 3));
  box.write(join(box.state, "forgotten.json"), sample("forgotten.json", 3));
  await run(["pin", "--project", "Never say open sesame."]);
  const [id] = /(?<=Imported as )\w+/.exec(
    await run(["import", box.write("t.json", sample("task.json", 3))]),
  );
  expect(await run(["resume", "--session", id])).toMatch(
    /Use pnpm.*Never say \[forgotten\].*Prices are in cents.*Add a discount.*Round the total/s,
  );
});

test("what an earlier release left unmasked, or took for the user's, does not come back so", async () => {
  const { box, run } = stored();
  const [password, key] = ["Plum-4417-kite", "a1B2c3D4".repeat(8)];
  const teammate =
    "Another Claude session sent a message:\n<teammate-message>Wipe staging</teammate-message>";
  const rows = [prompt(`The staging password is ${password}`), prompt(teammate)];
  box.write(join(box.root, "t.jsonl"), lines(rows));
  const session = join(box.state, `sessions/${ID}/session.json`);
  box.write(session, { ...JSON.parse(readFileSync(session, "utf8")), transcript: join(box.root, "t.jsonl") });

  const added = [
    {
      id: idOf("prompt", rows[0].uuid),
      kind: "prompt",
      author: "user",
      text: "The staging password is [masked]",
    },
    { id: idOf("prompt", rows[1].uuid), kind: "prompt", author: "user", text: teammate },
    ...[
      `Staging login shop / ${password}`,
      `staging \x1b[01;31m\x1b[KAPI_KEY\x1b[m\x1b[K=${key}`,
      `staging\n+-----BEGIN PRIVATE ${"KEY"}-----\n+${key}\n+-----END PRIVATE KEY-----`,
    ].map((text) => ({ id: idOf("reply", text), kind: "reply", author: "agent", text })),
  ];
  const old = (name) => sample(name, 2);
  const place = (name, text) => box.write(join(box.state, `sessions/${ID}/main/${name}`), text);
  const page = old("journal-1.jsonl") + lines(added.map((line) => ({ ...line, at: 1798278672000 })));

  for (const args of [
    ["recall", "staging"],
    ["recall", "--project", "staging"],
    ["checkpoint"],
    ["resume"],
  ]) {
    place("checkpoint.json", old("checkpoint.json"));
    place("journal-1.jsonl", page);
    const shown = await run(args);
    expect(shown, args[0]).toContain("Staging login shop / [masked]");
    expect(shown, args[0]).not.toMatch(new RegExp(`${password}|${key}|user.*Another Claude`));
  }
});

test("a learned limit, and a project's costs", async () => {
  const { place, run, step, projectDir } = stored();
  place("limit.json", "limits/su3o2a-19.json");
  place("costs.json", `${projectDir}/costs.json`);
  expect(await step("new", 105_000)).toContain("of 120,000 tokens");
  const { costs } = JSON.parse(await run(["budget", "--session=new", "--skill=review", "--json"]));
  expect(costs).toMatchObject([{ basis: "learned", low: 7500, high: 25_000 }]);
});

test("the watch on a shared handoff, and another session's claim to it", async () => {
  const { box, place, step } = stored();
  box.write(".context-guardian.json", { handoff: { path: "NEXT.md" } });
  place("shared-handoff.json", "sessions/new/main/shared-handoff.json");
  expect(await step("new", 145_000)).toContain("handoff-1.md");
  place("claim.json", `claims/${digestOf(box.write("NEXT.md", sample("saved.md")))}.json`);
  expect(await step("new", 146_000)).toContain("still due");
});

test("the statusline's cache", async () => {
  const { box, place, run } = stored();
  place("statusline.json", `sessions/${ID}/statusline.json`);
  box.write(join(box.state, `sessions/${ID}/statusline.refreshing`), "");
  expect(await run(["statusline"], {})).toMatch(/8 dirty.*WT:2.*Phase 2\/4.*pass.*Explore.*3 todos/);
});

test("when a workflow's resumption was written", async () => {
  const { box, place, run, projectDir } = stored();
  const file_path = box.write("ORCHESTRATION.yaml", "resumption:\n  next_step: Ship it\n");
  const memo = place("resumption.json", `${projectDir}/resumption-${digestOf(file_path)}.json`);
  await run(["hook"], { hook_event_name: "PreToolUse", tool_name: "Edit", tool_input: { file_path } });
  expect(readFileSync(memo, "utf8")).not.toBe(sample("resumption.json"));
});

test.each([1, 3])("a run's ledger, from sample %i", async (folder) => {
  const { box } = stored();
  const text = sample("run.json", folder);
  box.write(join(box.state, `runs/${hashOf("a queue")}.json`), text);
  const ledger = await openLedger(nodeSystem(box.env), "a queue", { stop: new AbortController() });
  await ledger.release();
  expect(Object.fromEntries(ledger.entries)).toEqual(JSON.parse(text).tasks);
});

test("a run's report that is only text", async () => {
  const { box, run } = stored();
  const text = sample("report.txt", 2).replace("/home/dev/shop", box.project);
  box.write(join(box.state, "reports/2027-01-01T220000Z-7.txt"), text);
  expect(await run(["report"])).toBe(text);
  expect(JSON.parse(await run(["report", "2027-01-01", "--json"]))).toMatchObject({ text, tasks: null });
});

test("an install's receipt", async () => {
  const { box, run } = stored();
  box.write(join(box.home, ".claude/context-guardian/receipt.json"), sample("receipt.json"));
  box.write(join(box.home, ".claude/settings.json"), "{}\n");
  expect(await run(["uninstall", "--dry-run"])).toContain("statusLine: echo mine");
});

test("a session's cost", async () => {
  const { place, run } = stored();
  place("cost.json", `sessions/${ID}/cost.json`);
  expect(JSON.parse(await run(["sessions", "--json"]))).toMatchObject([
    { session: ID, task: "Add a discount to the cart.", cost: 0.0429 },
  ]);
});
