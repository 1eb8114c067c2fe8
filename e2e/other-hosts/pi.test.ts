import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { handoff, heard, play, read, save, work } from "../rig/agent.ts";
import { loggedErrors, sandbox } from "../rig/fixture.ts";
import { connectPi, pi } from "../rig/pi.ts";
import { cli } from "../rig/process.ts";
import { install, TASK } from "./journey.ts";

const mainOf = ({ requests }) => requests.filter(({ kind }) => kind === "main");

test("with a model's own reserve and no session file, a turn is held for its handoff and then restored", async () => {
  const box = sandbox();
  box.env.CONTEXT_GUARDIAN_AFTER_HANDOFF = "stop";
  const modelOverrides = { "scripted/model": { reserveTokens: 100_000 } };
  const moves = [
    work(9000),
    { text: "That is all.", tokens: 87_000 },
    save(88_000, handoff("HELD")),
    work(100_100),
  ];
  const model = await connectPi(box, play(moves), { compaction: { keepRecentTokens: 10, modelOverrides } });
  await install(box, "pi");
  await pi(box, TASK, { args: ["--no-session"] });

  expect(mainOf(model).map(heard)).toEqual(["-", "-", "lastCall", "saved", "restore"]);
  const record = mainOf(model)[4].text.split("This is a record")[1];
  for (const text of [TASK, "Handoff HELD"]) expect(record).toContain(text);
  for (const { kind, text } of model.requests)
    if (kind === "summary") expect(heard({ latest: text })).toBe("-");
  expect(loggedErrors(box)).toBe("");
});

test("a fork gets the record again, without what was forgotten, and its file can be searched", async () => {
  const box = sandbox();
  const secret = "The door code is open-sesame-please.";
  const model = await connectPi(box, play([{ text: "Noted.", tokens: 9000 }, work(9500), work(190_000)]));
  await install(box, "pi");
  await pi(box, secret);
  await pi(box, TASK, { args: ["--continue"] });
  expect(mainOf(model).at(-1).text.includes(secret)).toBe(true);

  const [id] = /p\w{7}(?= .*door code)/.exec((await pi(box, "/forget", { args: ["--continue"] })).stderr);
  expect((await pi(box, `/forget ${id}`, { args: ["--continue"] })).stderr).toContain("Forgot the prompt");
  const sessions = join(box.home, ".pi/agent/sessions");
  const file = join(
    sessions,
    readdirSync(sessions, { recursive: true }).find((name) => name.endsWith(".jsonl")),
  );
  await pi(box, "Go on.", { args: ["--continue"] });
  await pi(box, "Try another way.", { args: ["--fork", file] });
  for (const { text } of mainOf(model).slice(-2)) {
    expect(text.split("This is a record")).toHaveLength(2);
    expect(text.includes(TASK)).toBe(true);
    expect(text.includes(secret)).toBe(false);
  }
  expect((await cli(box, ["recall", "--transcript", file, "discount"])).stdout).toContain(TASK);
  expect(loggedErrors(box)).toBe("");
});

test("a new session that names a parent is no fork, and gets nothing of it", async () => {
  const box = sandbox();
  const model = await connectPi(box, play([{ text: "Noted.", tokens: 9000 }, work(9000), work(190_000)]));
  await install(box, "pi");
  const parentSession = join(box.root, "parent.jsonl");
  await pi(box, "Plan a holiday.", { args: ["--session", parentSession] });
  await pi(box, "/pin Book a window seat", { args: ["--session", parentSession] });
  const header = {
    type: "session",
    version: 3,
    id: "child",
    timestamp: new Date(),
    cwd: box.project,
    parentSession,
  };
  const child = box.write(join(box.root, "child.jsonl"), `${JSON.stringify(header)}\n`);
  await pi(box, TASK, { args: ["--session", child] });

  const last = mainOf(model).at(-1);
  expect(heard(last)).toBe("restore");
  expect(last.text).toContain(TASK);
  expect(last.text).not.toMatch(/holiday|window seat/);
  expect(loggedErrors(box)).toBe("");
});

test("an agent that has no tool to write with hands off in its reply", async () => {
  const box = sandbox();
  const look = (tokens, text) => ({ tokens, text, tools: [read("README.md")] });
  const model = await connectPi(
    box,
    play([look(9000), look(160_000), look(161_000, handoff("SAID")), look(190_000)]),
  );
  await install(box, "pi");
  await pi(box, TASK, { args: ["--tools", "read"] });

  const requests = mainOf(model);
  expect(requests.map(heard)).toEqual(["-", "-", "due", "saved", "restore"]);
  expect(requests[2].latest).not.toContain("handoff-1.md");
  expect(requests[4].text.split("This is a record")[1]).toContain("Handoff SAID");
});
