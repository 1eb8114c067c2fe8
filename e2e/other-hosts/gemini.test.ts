import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { bash, handoff, heard, indented, play, save, work, write } from "../rig/agent.ts";
import { loggedErrors, sandbox } from "../rig/fixture.ts";
import { connectGemini, gemini } from "../rig/gemini.ts";
import { cli, start } from "../rig/process.ts";
import { CLIMB, climb, gitStatus, install, TASK } from "./journey.ts";

const LIMIT = 524_288;

test("Gemini CLI is reminded until it saves, and rotates until the task is done", async () => {
  const box = sandbox();
  box.env.CONTEXT_GUARDIAN_AFTER_HANDOFF = "rotate";
  const long = `${"A <finding> worth keeping. ".repeat(900)}CLIMB-ONE`;
  const moves = [
    ...climb(LIMIT, long),
    { text: "Handed off.", tokens: 475_000 },
    work(20_000),
    { text: "That is all for now.", tokens: 450_000 },
    save(451_000, handoff("CLIMB-TWO")),
    { text: "Handed off again.", tokens: 452_000 },
    work(20_000),
    work(450_000),
    save(451_000, handoff("CLIMB-THREE")),
    { text: "STATUS: done", tokens: 452_000 },
  ];
  const { requests } = await connectGemini(box, play(moves));
  expect(await install(box, "gemini")).toContain(".context-guardian/ folder");
  expect((await gemini(box, TASK)).status).toBe(0);

  const fresh = ["other+restore", "-"];
  expect(requests.map(heard)).toEqual([
    "-",
    ...CLIMB,
    ...fresh,
    "lastCall",
    "saved",
    ...fresh,
    "due",
    "saved",
  ]);
  for (const text of [indented(handoff(long)), TASK, "no coupon"])
    expect(requests[7].text.includes(text)).toBe(true);
  expect(requests[7].text.includes("Please save")).toBe(false);
  expect(requests[11].text.includes("Handoff CLIMB-TWO")).toBe(true);
  expect(requests[11].text.split(TASK)).toHaveLength(2);
  expect(requests[11].text.includes("CLIMB-ONE")).toBe(false);
  const history = (await cli(box, ["history"])).stdout;
  expect(history).toContain(`${requests.length} steps over`);
  expect(history.match(/Rotated to a fresh context.*; the record was restored/g)).toHaveLength(2);
  expect(history.match(/Handoff saved at step \d, \d steps? after it was asked for/g)).toHaveLength(3);
  expect(JSON.parse((await cli(box, ["sessions", "--json"])).stdout)).toMatchObject([
    { host: "gemini", task: TASK, state: "done", contexts: 3 },
  ]);
  expect(gitStatus(box)).toBe("");
  expect(loggedErrors(box)).toBe("");
});

test("a compression, which no event reports, is restored once with the next tools' results", async () => {
  const box = sandbox();
  const limit = 209_716;
  const moves = [
    { tokens: 20_000, tools: [write("cart.js", "total")] },
    { text: "The first part is done.", tokens: 21_000 },
    work(180_000),
    save(181_000, handoff("COMPRESSED")),
    work(limit + 100),
    { tokens: 15_000, tools: [bash("seq 20000"), bash("seq 20001")] },
    work(45_000),
    { text: "Done.", tokens: 46_000 },
  ];
  const model = await connectGemini(box, play(moves), { model: { compressionThreshold: 0.2 } });
  await install(box, "gemini");
  await gemini(box, TASK);
  await gemini(box, "Now add coupons.", { args: ["--resume", "latest"] });

  const requests = model.requests.filter(({ kind }) => kind === "main");
  expect(requests.map(heard)).toEqual(["-", "-", "-", "due", "saved", "-", "restore", "-"]);
  const record = requests[6].latest.split("This is a record")[1].split("</hook_context>")[0];
  for (const text of ["Handoff COMPRESSED", TASK, "edited cart.js"]) expect(record).toContain(text);
  expect(record.split("Now add coupons.")).toHaveLength(2);
  const status = JSON.parse((await cli(box, ["status", "--host", "gemini", "--json"])).stdout);
  expect(status).toMatchObject({ state: "normal", used: 46_000, limit, window: 1_048_576 });
  const history = (await cli(box, ["history", "--host", "gemini"])).stdout;
  expect(history).toMatch(
    /Asked for a handoff at step 3.*\n +Handoff saved at step 4.*\n.*record was restored/,
  );
  expect(loggedErrors(box)).toBe("");
});

test("a subagent hears nothing of its full parent, who is reminded when it answers", async () => {
  const box = sandbox();
  const call = (name, input, tokens) => ({ tokens, tools: [{ name, input }] });
  const parent = play([
    call("invoke_agent", { agent_name: "generalist", prompt: "Check the prices." }, 450_000),
  ]);
  const child = play([work(9000), call("complete_task", { result: { response: "They are right." } }, 9500)]);
  const { requests } = await connectGemini(box, (request) =>
    (request.kind === "main" ? parent : child)(request),
  );
  await install(box, "gemini");
  await gemini(box, TASK);

  const transcript = requests.map((request) => `${request.kind} ${heard(request)}`);
  expect(transcript).toEqual(["main -", "subagent -", "subagent -", "main due"]);
  expect(loggedErrors(box)).toBe("");
});

test("doctor follows install, a setting that turns hooks off, and uninstall", async () => {
  const box = sandbox();
  await connectGemini(box, play([]));
  const doctor = () => cli(box, ["doctor", "--host", "gemini"]);
  await install(box, "gemini");
  expect(await doctor()).toMatchObject({ status: 0, stdout: expect.stringMatching(/ok +Hook run/) });

  box.write(".gemini/settings.json", '// Quiet, please.\n{ "hooksConfig": { "enabled": false } }');
  expect(await doctor()).toMatchObject({ status: 1, stdout: expect.stringMatching(/FAIL +Hooks/) });

  expect((await cli(box, ["uninstall", "--host", "gemini", "--yes"])).status).toBe(0);
  expect(readdirSync(join(box.home, ".gemini/extensions"))).toEqual([]);
  expect((await doctor()).stdout).toMatch(/FAIL +Plugin +not installed/);
});

test.runIf(process.platform === "linux")(
  "headless with no write_file, the reply is asked for, once",
  async () => {
    const box = sandbox();
    const inReply = { ...work(452_000), text: handoff("REPLIED") };
    const script = play([work(450_000), work(451_000), inReply]);
    const model = await connectGemini(box, script, { tools: { allowed: ["run_shell_command"] } });
    await install(box, "gemini");
    await start(box, "gemini", ["--model", "gemini-2.5-pro", "--prompt", "Add a discount."]);

    expect(model.requests[0].tools).not.toContain("write_file");
    expect(model.requests.map(heard)).toEqual(["-", "due", "-", "saved"]);
    expect(model.requests[1].latest).toContain("save it in your reply");
  },
);
