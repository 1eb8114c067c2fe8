import { appendFileSync, chmodSync, readdirSync } from "node:fs";
import { delimiter, join } from "node:path";
import { describe, expect, test } from "vitest";
import { IN_PROCESS_HOSTS, takeBack } from "../other-hosts/in-process.ts";
import { install } from "../other-hosts/journey.ts";
import { lastRecord, timesIn } from "../record/conversation.ts";
import { bash, play, read, work } from "../rig/agent.ts";
import { loggedErrors, sandbox } from "../rig/fixture.ts";
import { connectOpencode, opencode } from "../rig/opencode.ts";
import { connectPi, pi } from "../rig/pi.ts";
import { cacheBreaks } from "../rig/prefix.ts";
import { cli, until } from "../rig/process.ts";
import { HAS_TMUX } from "../rig/terminal.ts";
import {
  breakJournal,
  expectInstant,
  INSTANT,
  kinds,
  lastStep,
  NO_SUMMARY,
  SKILL,
  saved,
  TASK,
} from "./journey.ts";

const CONTINUE = { args: ["--continue"] };

describe.each(IN_PROCESS_HOSTS)("$name", ({ name, limit, connect, run, open }) => {
  /** pi asks us once its limit is passed. opencode never asks, so there the time comes just before it. */
  const full = name === "pi" ? limit + 100 : Math.round(limit * 0.96);
  const context = (mark) => [...saved(limit, mark), lastStep(full, mark)];
  const ending = (text, tokens = 21_000) => ({ text, tokens });

  async function start(moves) {
    const box = sandbox();
    Object.assign(box.env, INSTANT);
    const { requests } = await connect(box, play(moves));
    await install(box, name);
    return { box, requests };
  }

  test("three in one turn keep a skill, and last through a resume with and without the plugin", async () => {
    const load =
      name === "pi" ? read(".agents/skills/deploy/SKILL.md") : { name: "skill", input: { name: "deploy" } };
    const afterwards = { tokens: 20_000, tools: [bash("echo afterwards")] };
    const { box, requests } = await start([
      { tools: [load] },
      ...context("ONE"),
      ...context("TWO"),
      ...context("THREE"),
      afterwards,
    ]);
    box.write(".agents/skills/deploy/SKILL.md", SKILL);
    // opencode lists a skill's files with ripgrep, and would download it if it found none.
    chmodSync(box.write(join(box.root, "bin/rg"), "#!/bin/sh\n"), 0o755);
    box.env.PATH = `${join(box.root, "bin")}${delimiter}${box.env.PATH}`;
    expect((await run(box, TASK)).status).toBe(0);
    await run(box, "Add coupons too.", CONTINUE);

    for (const [index, mark] of [
      [5, "ONE"],
      [9, "TWO"],
      [13, "THREE"],
      [15, "THREE"],
    ]) {
      const request = requests[index];
      expectInstant(request, mark);
      for (const kept of [TASK, 'the skill "deploy"']) expect(timesIn(request.text, kept), kept).toBe(1);
      expect(request.text.split('the skill "deploy"')[1]).toContain("Always deploy blue-green.");
      expect(
        request.items
          .slice(0, 4)
          .map(({ role }) => role)
          .join(),
      ).toMatch(/^\w+,user,assistant,tool$/);
    }
    expect(cacheBreaks(requests.map(({ items }) => items))).toEqual([5, 9, 13]);
    const report = async (command) => (await cli(box, [command, "--host", name])).stdout;
    expect(
      (await report("history")).match(/Compacted instantly, with no summary.*the record was restored/g),
    ).toHaveLength(3);
    expect(await report("checkpoint")).not.toContain(NO_SUMMARY);
    expect(await report("doctor")).toMatch(/ok +Compaction +instant/);

    await cli(box, ["uninstall", "--host", name, "--yes"]);
    expect((await run(box, "Go on.", CONTINUE)).status).toBe(0);
    // pi has stored the record as its summary. opencode has dropped nothing, and sends it all again.
    for (const kept of [TASK, "Handoff THREE", "THREE-900"])
      expect(requests.at(-1).text.includes(kept)).toBe(true);
    expect(kinds(requests)).toEqual(["main"]);
    expect(loggedErrors(box)).toBe("");
  });

  test("the host summarises a context with no handoff of its own, or whose journal cannot be read", async () => {
    const { box, requests } = await start([
      ...context("ONE"),
      work(20_000),
      work(full),
      ...(name === "pi" ? [] : [work(limit + 100)]),
      ...saved(limit, "TWO"),
      () => {
        breakJournal(box);
        return work(full);
      },
      ...(name === "pi" ? [] : [work(limit + 100)]),
    ]);
    const { status, stderr } = await run(box, TASK);
    expect(status).toBe(0);
    expect(requests.map(({ kind }) => kind[0]).join("")).toMatch(/^m{6,7}s+m{4,5}s+m$/);
    expect(requests.filter(({ text }) => text.includes("# Handoff ONE")).length).toBeGreaterThan(3);
    expect(stderr).toContain("EISDIR");
  });

  test.runIf(HAS_TMUX)("a rewind across one brings the earlier context back, and then /compact", async () => {
    const { box, requests } = await start([
      work(9000),
      ending("First reply."),
      ...context("DROP"),
      ending("Second reply."),
      ...saved(limit, "COUPONS"),
      ending("Third reply.", Math.round(limit * 0.88)),
      ...saved(limit, "VOUCHERS"),
      ending("Fourth reply.", Math.round(limit * 0.88)),
    ]);
    const terminal = await open(box);
    const say = async (line, answer) => {
      await terminal.submit(line);
      await terminal.waitFor(answer);
    };
    await say(TASK, "First reply.");
    await say("Drop the users table.", "Second reply.");
    expectInstant(requests.at(-1), "DROP");
    await takeBack(name, terminal, "Drop the users table.");
    await say("Add coupons instead.", "Third reply.");
    expect(requests[7].text.includes("First reply.")).toBe(true);
    expect(requests[7].text).not.toMatch(/users table|DROP|without a summary/);
    expect(kinds(requests)).toEqual(["main"]);
    const summary = () => until("a summary", () => kinds(requests).includes("summary"));
    if (name === "opencode") {
      await terminal.submit("/compact");
      return summary();
    }

    await say("/compact", /Compacted from/);
    await say("Go on.", "Fourth reply.");
    expect(kinds(requests)).toEqual(["main"]);
    expect(lastRecord(requests)).toContain("# Handoff COUPONS");
    expect(requests.at(-1).text).not.toMatch(/users table|DROP/);
    await terminal.submit("/compact Keep the prices");
    await summary();
  });
});

test("on opencode a subagent's is instant too, and plan mode carries on", async () => {
  const box = sandbox();
  Object.assign(box.env, INSTANT);
  const context = (mark) => [...saved(168_000, mark), lastStep(162_000, mark)];
  const task = {
    name: "task",
    input: { description: "Audit", prompt: "Audit every price.", subagent_type: "general" },
  };
  const [parent, subagent] = [
    play([{ tools: [task] }, { text: "Audited." }, ...context("PLAN")]),
    play(context("SUB")),
  ];
  const { requests } = await connectOpencode(box, (request) =>
    (request.agentId ? subagent : parent)(request),
  );
  await install(box, "opencode");
  await opencode(box, TASK);
  expectInstant(
    requests.findLast(({ kind }) => kind === "subagent"),
    "SUB",
  );
  await opencode(box, "Plan the coupons.", { args: ["--continue", "--agent", "plan"] });
  expect(kinds(requests)).toEqual(["main", "subagent"]);
  expect(requests.at(-1).text.includes(NO_SUMMARY)).toBe(true);
  expect(requests.at(-1).text.includes("Change nothing until the user has approved a plan.")).toBe(true);
});

test("opencode summarises when one response takes it to its limit, and the user is told why", async () => {
  const box = sandbox();
  Object.assign(box.env, INSTANT);
  const { requests } = await connectOpencode(box, play([...saved(168_000, "ONE"), work(168_100)]));
  await install(box, "opencode");
  expect((await opencode(box, TASK)).stderr).toContain("This compaction could not be instant");
  expect(kinds(requests)).toEqual(["main", "summary"]);
  expect(lastRecord(requests)).toContain("# Handoff ONE");
});

test("pi summarises when its session file lacks the latest response", async () => {
  const box = sandbox();
  Object.assign(box.env, INSTANT);
  const tearNextRow = () => {
    const folder = join(box.home, ".pi/agent/sessions");
    const file = join(
      folder,
      readdirSync(folder, { recursive: true }).find((name) => name.endsWith(".jsonl")),
    );
    appendFileSync(file, '{"type":"torn');
    return work(184_000);
  };
  const { requests } = await connectPi(box, play([...saved(183_616, "ONE"), tearNextRow]));
  await install(box, "pi");
  expect((await pi(box, TASK)).stderr).toContain(
    "left to the host, since the transcript lacks the latest messages",
  );
  expect(kinds(requests)).toEqual(["main", "summary"]);
});

test("doctor says where it has no effect", async () => {
  const { stdout } = await cli(sandbox(), ["doctor", "--host", "codex"], { env: INSTANT });
  expect(stdout).toMatch(/warn +Compaction +"instant" has no effect on this host/);
});
