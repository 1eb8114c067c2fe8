import { expect, test } from "vitest";
import { handoff, heard, play, save, work } from "../rig/agent.ts";
import { claude, connectModel } from "../rig/claude.ts";
import { codex, connectCodex } from "../rig/codex.ts";
import { loggedErrors, sandbox } from "../rig/fixture.ts";
import { connectGemini, gemini } from "../rig/gemini.ts";
import { cli } from "../rig/process.ts";
import { install, TASK } from "./journey.ts";

test("work goes from Claude Code to Gemini CLI to Codex, with its first prompt and latest handoff", async () => {
  const box = sandbox();
  const saves = (tokens, mark) => [
    work(tokens),
    save(tokens + 500, handoff(mark)),
    { text: "Saved.", tokens },
  ];
  await connectModel(box, play(saves(145_000, "FROM-CLAUDE")));
  const inGemini = await connectGemini(box, play(saves(450_000, "FROM-GEMINI")));
  const inCodex = await connectCodex(box, play([work(250_000)]));
  await install(box, "gemini");
  await install(box, "codex");
  const promptFrom = async (host) => (await cli(box, ["resume", "--host", host])).stdout;

  await claude(box, TASK);
  const { stderr } = await gemini(box, await promptFrom("claude-code"));
  expect(stderr).toContain('gemini -i "$(context-guardian resume --session');
  for (const text of [TASK, "Handoff FROM-CLAUDE"])
    expect(inGemini.requests[0].text.includes(text)).toBe(true);

  await codex(box, await promptFrom("gemini"));
  const [opening, compacted] = inCodex.requests.filter(({ kind }) => kind === "main");
  expect(opening.latest.includes('codex "$(context-guardian resume --session')).toBe(true);
  expect(heard(compacted)).toMatch(/restore$/);
  const record = compacted.latest.split("This is a record from before").at(-1);
  expect(record).toContain("Handoff FROM-GEMINI");
  expect(record.split(TASK)).toHaveLength(2);
  expect([record.includes("FROM-CLAUDE"), record.includes("saved a handoff, since replaced")]).toEqual([
    false,
    true,
  ]);
  expect(loggedErrors(box)).toBe("");
});
