import { join } from "node:path";
import { expect, test } from "vitest";
import { handoff, heard, play, save, work } from "../rig/agent.ts";
import { codex, connectCodex, openAppServer, trustHooks } from "../rig/codex.ts";
import { loggedErrors, sandbox } from "../rig/fixture.ts";
import { END } from "../rig/versions.ts";
import { install, TASK } from "./journey.ts";

const LIMIT = 244_800;
const RESUME = { args: ["resume", "--last"] };
const done = (tokens) => ({ text: "Done.", tokens });

async function withPlugin(moves, settings) {
  const box = sandbox();
  const { requests } = await connectCodex(box, play(moves), settings);
  await install(box, "codex");
  const story = () => requests.map((each) => (each.kind === "main" ? heard(each) : each.kind)).join(" ");
  return { box, requests, story };
}

/** Does the task in a thread of the app server, as the desktop app does. */
async function inDesktopApp(box, options = {}) {
  await trustHooks(box);
  const app = await openAppServer(box);
  const { thread } = await app.call("thread/start", { sandbox: "workspace-write", ...options });
  const say = (threadId, text) => app.turn("turn/start", { threadId, input: [{ type: "text", text }] });
  return { app, say, threadId: thread.id, turnId: await say(thread.id, TASK) };
}

test("after /compact, a quit and a resume, the record comes with the first request, and only then", async () => {
  const moves = [work(215_000), save(216_000, handoff("QUIT")), done(217_000), work(9000)];
  const { box, requests, story } = await withPlugin(moves);
  const { app, threadId } = await inDesktopApp(box);
  await app.turn("thread/compact/start", { threadId });
  await app.quit();
  await codex(box, "Go on.", { args: ["resume", threadId] });
  expect(story()).toBe("- due saved summary restore -");
  expect(requests[4].latest).toContain("Handoff QUIT");
  expect(loggedErrors(box)).toBe("");
});

test("a fork has its parent's handoff, and each prompt once", async () => {
  const moves = [work(215_000), save(216_000, handoff("PARENT")), done(217_000), work(LIMIT)];
  const { box, requests } = await withPlugin(moves);
  const { app, threadId } = await inDesktopApp(box);
  await app.quit();
  await codex(box, "Try it another way.", { args: ["fork", threadId] });
  const record = requests.at(-1).latest.split("This is a record")[1];
  for (const text of [TASK, "# Handoff PARENT", "Try it another way."])
    expect(record.split(text)).toHaveLength(2);
  expect(loggedErrors(box)).toBe("");
});

test.skipIf(END === "oldest")("a fork from an earlier turn has nothing of the later ones", async () => {
  const moves = [done(9000), work(215_000), save(216_000, handoff("LATER")), done(217_000), work(LIMIT)];
  const { box, requests } = await withPlugin(moves);
  const { app, threadId, turnId, say } = await inDesktopApp(box);
  await say(threadId, "Drop the users table.");
  const { thread } = await app.call("thread/fork", { threadId, lastTurnId: turnId });
  await say(thread.id, "Try it another way.");
  const record = requests.at(-1).latest.split("This is a record")[1];
  expect(record).toContain(TASK);
  expect(record).not.toMatch(/LATER|users table/);
});

test("a fork straight after /compact gets the record with its first request", async () => {
  const moves = [work(215_000), save(216_000, handoff("PARENT")), done(217_000), work(9000)];
  const { box, requests, story } = await withPlugin(moves);
  const { app, threadId, say } = await inDesktopApp(box);
  await app.turn("thread/compact/start", { threadId });
  await say((await app.call("thread/fork", { threadId })).thread.id, "Try it another way.");
  expect(story()).toBe("- due saved summary restore -");
  expect(requests[4].latest).toContain("Handoff PARENT");
});

test("the reasoning of earlier turns counts on a model for which Codex counts it", async () => {
  const first = [work(9000), { ...done(9100), reasoning: 40_000 }];
  // The shell lets the middle step through by itself, and must not let the next.
  const second = [work(100_000), work(101_000), work(170_000), save(171_000, handoff("A")), work(205_000)];
  const { box, story } = await withPlugin([...first, ...second], 'model = "gpt-5.5"');
  await codex(box, TASK);
  await codex(box, "Go on.", RESUME);
  expect(story()).toBe("- - - - - due saved summary restore");
});

test.skipIf(END === "oldest")("it does not count where the provider's count includes it", async () => {
  const moves = [{ ...done(9000), reasoning: 40_000 }, work(170_000), work(205_000)];
  const { box, story } = await withPlugin(moves, 'model = "gpt-5.6-sol"');
  await codex(box, TASK);
  await codex(box, "Go on.", RESUME);
  expect(story()).toBe("- - - headsUp");
});

test("in legacy history, a script's commands reach the record", async () => {
  const code = 'text(await tools.exec_command({ cmd: "echo no coupon $((6 * 7)); exit 3" }));';
  const moves = [{ tokens: 9000, tools: [{ name: "exec", input: { code } }] }, work(LIMIT)];
  const { box, requests } = await withPlugin(moves);
  await inDesktopApp(box, { historyMode: "legacy" });
  expect(requests.at(-1).latest).toMatch(/This is a record.*echo no coupon \$\(\(6.*no coupon 42/s);
});

test.skipIf(END === "oldest")("with a token budget, we are silent while Codex asks for notes", async () => {
  const newContext = { tokens: 246_000, tools: [{ name: "new_context", input: {} }] };
  const moves = [work(215_000), work(240_000), work(LIMIT + 100), newContext];
  const { box, requests, story } = await withPlugin(moves);
  await codex(box, TASK, { args: ["--enable", "token_budget"] });
  expect(story()).toBe("- due - - restore");
  for (const { latest } of requests.slice(2, 4)) expect(latest).toContain("<context_window_reminder>");
  expect(requests[4].latest).toContain(TASK);
});

test.skipIf(END === "oldest").for([
  ["the share for a turn's end", "model_post_turn_compact_threshold_percent = 40", []],
  ["a profile", "model_auto_compact_token_limit = 60_000", ["--profile", "small"]],
  ["-c", "model_auto_compact_token_limit = 60_000", ["-c", "model_auto_compact_token_limit=100_000"]],
])("the limit is read from %s", async ([, settings, args]) => {
  const moves = [work(58_000), work(89_000), save(90_000, handoff("READ")), work(104_000), done(104_500)];
  const { box, story } = await withPlugin(moves, settings);
  box.write(join(box.home, ".codex/small.config.toml"), "model_auto_compact_token_limit = 100_000");
  await codex(box, TASK, { args });
  expect(story()).toMatch(/^- - due saved .*summary/);
});
