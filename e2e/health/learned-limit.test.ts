// On every host, an automatic compaction that came early teaches the limit. limits.test.ts has Claude Code.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { IN_PROCESS_HOSTS } from "../other-hosts/in-process.ts";
import { install, TASK } from "../other-hosts/journey.ts";
import { heard, play, work } from "../rig/agent.ts";
import { connectCodex, openAppServer, trustHooks } from "../rig/codex.ts";
import { loggedErrors, sandbox } from "../rig/fixture.ts";
import { connectGemini, gemini } from "../rig/gemini.ts";
import { connectOpencode, opencode } from "../rig/opencode.ts";
import { cli } from "../rig/process.ts";

const message = "This model's maximum context length is 100000 tokens. However, you requested 101000 tokens.";
const TOO_LONG = {
  error: { status: 400, type: "invalid_request_error", code: "context_length_exceeded", message },
};
const TOLD = /compacted ".*" at about 100,\d+ tokens, not at the [\d,]+ that were expected/g;
const story = (requests) =>
  requests.map((each) => (each.kind === "main" ? heard(each) : each.kind)).join(" ");
const statusOf = async (box, host) =>
  JSON.parse((await cli(box, ["status", "--host", host, "--json"])).stdout);

test("Codex, with a limit that the desktop app gives one thread", async () => {
  const box = sandbox();
  const done = (tokens) => ({ text: "Done.", tokens });
  const moves = [done(50_000), done(50_000), work(50_000), work(100_000), work(9000), work(88_000)];
  const { requests } = await connectCodex(box, play(moves));
  await install(box, "codex");
  await trustHooks(box);
  const app = await openAppServer(box);
  const config = { model_auto_compact_token_limit: 100_000 };
  const { thread } = await app.call("thread/start", { sandbox: "workspace-write", config });
  const say = (fields) =>
    app.turn("turn/start", { threadId: thread.id, input: [{ type: "text", text: TASK }], ...fields });

  // Neither /compact nor the compaction at a change of model says anything of the limit.
  await say();
  await app.turn("thread/compact/start", { threadId: thread.id });
  await say();
  await say({ model: "gpt-5.5" });
  expect(story(requests)).toBe("- summary restore summary restore - summary restore - due");
  expect(app.shown.join("\n").match(TOLD)).toHaveLength(1);
  expect(await statusOf(box, "codex")).toMatchObject({ sources: { limit: "learned" } });
  expect((await cli(box, ["doctor", "--host", "codex"])).stdout).toMatch(/was compacted at 100,\d+ tokens/);
  expect(loggedErrors(box)).toBe("");
});

test("opencode, with a model that it does not know", async () => {
  const box = sandbox();
  const moves = [
    work(20_000),
    work(100_000),
    TOO_LONG,
    work(9000),
    { text: "Done." },
    work(9000),
    work(88_000),
  ];
  const { requests } = await connectOpencode(box, play(moves));
  const path = join(box.home, ".config/opencode/opencode.json");
  const settings = JSON.parse(readFileSync(path, "utf8"));
  settings.provider.scripted.models.model = {};
  box.write(path, settings);
  await install(box, "opencode");
  const told = [await opencode(box, TASK), await opencode(box, TASK)].map(
    ({ stderr }) => stderr.match(TOLD)?.length,
  );
  expect(story(requests)).toBe("- - - summary restore - - - due");
  expect(told).toEqual([1, undefined]);
  expect(loggedErrors(box)).toBe("");
});

test.each(IN_PROCESS_HOSTS)("$name learns from a refusal, and not from one large step", async (host) => {
  const box = sandbox();
  const moves = [
    work(60_000),
    work(host.limit + 100),
    work(9000),
    work(100_000),
    TOO_LONG,
    work(9000),
    work(88_000),
  ];
  const { requests } = await host.connect(box, play(moves));
  await install(box, host.name);
  const { stderr } = await host.run(box, TASK);
  expect(story(requests)).toBe("- - summary restore - - summary restore - due");
  expect(stderr.match(TOLD)).toHaveLength(1);
});

test("Gemini CLI, with a threshold that it has read and we cannot", async () => {
  const box = sandbox();
  const path = join(box.home, ".gemini/settings.json");
  const text = Array.from({ length: 3000 }, (_, word) => `w${word}`).join(" ");
  const hideThreshold = () => {
    box.write(path, { ...JSON.parse(readFileSync(path, "utf8")), model: undefined });
    return work(20_000);
  };
  const moves = [{ text }, hideThreshold, work(100_000), work(9000), work(88_000)];
  const { requests } = await connectGemini(box, play(moves), { model: { compressionThreshold: 0.095 } });
  await install(box, "gemini");
  await gemini(box, TASK);
  await gemini(box, "Go on.", { args: ["--resume", "latest"] });
  expect(story(requests)).toBe("- - - summary summary - restore due");
  expect(await statusOf(box, "gemini")).toMatchObject({ limit: 100_000, sources: { limit: "learned" } });
});
