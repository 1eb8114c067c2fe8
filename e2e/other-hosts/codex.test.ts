import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { handoff, heard, indented, namedFile, play, save, work, write } from "../rig/agent.ts";
import { codex, connectCodex, trustHooks } from "../rig/codex.ts";
import { loggedErrors, sandbox } from "../rig/fixture.ts";
import { cli } from "../rig/process.ts";
import { CLIMB, climb, gitStatus, install, TASK } from "./journey.ts";

const LIMIT = 244_800;
const call = (name, input, tokens) => ({ tokens, tools: [{ name, input }] });

test("Codex is reminded until it saves, and restored after each compaction", async () => {
  const box = sandbox();
  // A handoff holds its mark twice, which makes this one longer than Codex lets through by default.
  const long = `${"A finding worth keeping. ".repeat(280)}CLIMB-TWO`;
  const moves = [...climb(LIMIT, "CLIMB-ONE"), work(LIMIT), ...climb(LIMIT, long), work(LIMIT)];
  const model = await connectCodex(box, play(moves));
  await install(box, "codex");
  expect((await codex(box, TASK)).status).toBe(0);

  const requests = model.requests.filter(({ kind }) => kind === "main");
  expect(requests.map(heard)).toEqual(["-", ...CLIMB, "restore", ...CLIMB, "restore"]);
  const [first, second] = [7, 14].map((i) => requests[i].latest.split("This is a record").at(-1));
  for (const text of [indented(handoff("CLIMB-ONE")), TASK, "no coupon"]) expect(first).toContain(text);
  expect(second.includes(indented(handoff(long)))).toBe(true);
  expect(second.includes(TASK)).toBe(true);
  expect(requests[0].text.includes("context-status")).toBe(false);
  expect(dirname(namedFile(requests[3].latest))).toBe(join(box.project, ".context-guardian"));
  const history = (await cli(box, ["history"])).stdout;
  expect(history).toContain(`${requests.length} steps over`);
  expect(history).toContain("4 steps after the first request; the record was restored");
  expect(gitStatus(box)).toBe("");
  expect(loggedErrors(box)).toBe("");
});

test("a script's calls get one reminder, at the limit in Codex's config, and a turn is held once", async () => {
  const box = sandbox();
  box.env.CONTEXT_GUARDIAN_AFTER_HANDOFF = "stop";
  const code = ["a", "b"].map((word) => `await tools.exec_command({ cmd: "echo ${word}" });`).join("");
  const moves = [
    { tokens: 10_000, tools: [write("cart.js", "total")] },
    call("exec", { code }, 86_000),
    { text: "That is all.", tokens: 87_000 },
    save(88_000, handoff("HELD")),
    { text: "Saved.", tokens: 89_000 },
  ];
  const model = await connectCodex(box, play(moves), "model_auto_compact_token_limit = 100_000");
  await install(box, "codex");
  await codex(box, TASK);

  expect(model.requests.map(heard)).toEqual(["-", "-", "due", "lastCall", "saved"]);
  const status = JSON.parse((await cli(box, ["status", "--host", "codex", "--json"])).stdout);
  expect(status).toMatchObject({ state: "handedOff", used: 89_000, limit: 100_000, window: 272_000 });
  const { stdout } = await cli(box, ["checkpoint", "--host", "codex"]);
  expect(stdout).toContain("edited cart.js");
  expect(stdout).not.toContain("before this turn ends");
  expect(loggedErrors(box)).toBe("");
});

test("a subagent of a full parent is told only of its own context, and restored to it", async () => {
  const box = sandbox();
  const parent = play([
    work(215_000),
    call("collaboration.spawn_agent", { task_name: "prices", message: "Check the prices." }, 216_000),
    call("collaboration.wait_agent", { timeout_ms: 120_000 }, 217_000),
  ]);
  const child = play([work(9000), work(215_000), save(216_000, handoff("CHILD")), work(LIMIT), work(9000)]);
  const model = await connectCodex(box, (request) => (request.agentId ? child : parent)(request));
  await install(box, "codex");
  await codex(box, TASK);

  const [main, sub] = ["main", "subagent"].map((side) => model.requests.filter(({ kind }) => kind === side));
  expect(main.map(heard)).toEqual(["-", "due", "again", "again"]);
  expect(sub.map(heard)).toEqual(["-", "-", "due", "saved", "-", "restore"]);
  expect(sub[5].latest).toContain("Handoff CHILD");
  expect(namedFile(sub[2].latest)).not.toBe(namedFile(main[1].latest));
  expect(loggedErrors(box)).toBe("");
});

test("install leaves trust to the user, doctor tells whether it is given, and uninstall undoes it", async () => {
  const box = sandbox();
  const model = await connectCodex(box, (request) =>
    request.latest.endsWith(TASK) ? work(215_000) : { text: "Done.", tokens: 215_500 },
  );
  const configPath = join(box.home, ".codex/config.toml");
  const before = readFileSync(configPath, "utf8");
  const doctor = () => cli(box, ["doctor", "--host", "codex"]);
  const heardInARun = async () => {
    await codex(box, TASK, { trusted: false });
    return heard(model.requests.at(-1));
  };

  const said = await install(box, "codex");
  expect(said).toContain(".context-guardian/ folder");
  expect(said).toContain("/hooks");
  expect(await heardInARun()).toBe("-");
  expect(await doctor()).toMatchObject({
    status: 1,
    stdout: expect.stringMatching(/FAIL +Hooks.*untrusted/),
  });

  await trustHooks(box);
  expect(await heardInARun()).toBe("due");
  await install(box, "codex");
  expect(await doctor()).toMatchObject({ status: 0, stdout: expect.stringMatching(/ok +Hook run/) });

  expect((await cli(box, ["uninstall", "--host", "codex", "--purge", "--yes"])).status).toBe(0);
  expect(readFileSync(configPath, "utf8")).toContain(before.trim());
  expect(readFileSync(configPath, "utf8")).not.toMatch(/context-guardian|hooks/);
  expect(await heardInARun()).toBe("-");
  expect(existsSync(join(box.project, ".context-guardian"))).toBe(false);
  expect((await doctor()).stdout).toMatch(/FAIL +Plugin +not installed/);
});

test("in a read-only sandbox the handoff is asked for once, in the reply, and restored from there", async () => {
  const box = sandbox();
  const inReply = { ...work(213_000), text: handoff("REPLIED") };
  const model = await connectCodex(
    box,
    play([work(210_000), work(211_000), work(212_000), inReply, work(LIMIT)]),
  );
  await install(box, "codex");
  await codex(box, TASK, { sandbox: "read-only" });

  const requests = model.requests.filter(({ kind }) => kind === "main");
  expect(requests.slice(0, 5).map(heard)).toEqual(["-", "due", "-", "-", "saved"]);
  expect(requests[1].latest).toContain("Please save it in your reply");
  expect(requests.at(-1).latest).toMatch(/handoff by the agent.*# Handoff REPLIED/s);
  expect(existsSync(join(box.project, ".context-guardian"))).toBe(false);
});
