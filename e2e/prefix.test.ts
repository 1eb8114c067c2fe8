// A provider caches a request's start. So a request must begin with the one before it, except after a reset.
import { expect, test } from "vitest";
import { climb, install, TASK } from "./other-hosts/journey.ts";
import { heard, play, work } from "./rig/agent.ts";
import { claude, connectModel } from "./rig/claude.ts";
import { codex, connectCodex } from "./rig/codex.ts";
import { sandbox } from "./rig/fixture.ts";
import { connectGemini, gemini } from "./rig/gemini.ts";
import { cacheBreaks } from "./rig/prefix.ts";
import { optionsFor } from "./rig/set-ups.ts";

/** A climb past the limit and two steps more, each with some reasoning. */
function journey(limit, ...opening) {
  const script = play([...opening, ...climb(limit, "CACHED"), work(limit), work(20_000), work(21_000)]);
  return (request) => ({ ...script(request), reasoning: 50 });
}

function expectOneBreakAtTheReset(requests) {
  const main = requests.filter(({ kind }) => kind === "main");
  const breaks = cacheBreaks(main.map(({ items }) => items)).map((index) => main[index]);
  expect(breaks).toHaveLength(1);
  expect(requests[requests.indexOf(breaks[0]) - 1].kind).toBe("summary");
  expect(main.map(heard).join(" ")).toMatch(/headsUp due .*saved .*restore/);
}

test.each(["the mod", "command hooks alone"])("Claude Code, with %s", async (setUp) => {
  const box = sandbox();
  const model = await connectModel(box, journey(167_000));
  await claude(box, TASK, optionsFor(box, setUp));
  expectOneBreakAtTheReset(model.requests);
});

test("Codex", async () => {
  const box = sandbox();
  const model = await connectCodex(box, journey(244_800));
  await install(box, "codex");
  await codex(box, TASK);
  expectOneBreakAtTheReset(model.requests);
});

test("Gemini CLI", async () => {
  const box = sandbox();
  // It compresses only what came before the latest prompt, and only if that is most of the conversation.
  const text = Array.from({ length: 8000 }, (_, word) => `w${word}`).join(" ");
  const model = await connectGemini(box, journey(524_288, { text }));
  await install(box, "gemini");
  await gemini(box, TASK);
  model.requests.length = 0;
  await gemini(box, "Go on.", { args: ["--resume", "latest"] });
  expectOneBreakAtTheReset(model.requests);
});
