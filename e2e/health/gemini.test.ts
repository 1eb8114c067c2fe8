import { expect, test } from "vitest";
import { install, TASK } from "../other-hosts/journey.ts";
import { bash, handoff, play, save, work } from "../rig/agent.ts";
import { loggedErrors, sandbox } from "../rig/fixture.ts";
import { connectGemini, gemini } from "../rig/gemini.ts";

test("a record that Gemini CLI cuts out of an old tool result is given again, and only then", async () => {
  const box = sandbox();
  // Results of over 2 KB are cut once the history holds 256 KB. A turn that repeats itself is ended.
  const steps = Array.from({ length: 11 }, (_, i) => ({
    tokens: 20_000 + i * 1000,
    text: i === 5 ? Array.from({ length: 50_000 }, (_, word) => `w${word}`).join(" ") : undefined,
    tools: [bash(`echo ${i}`), bash(`seq ${i + 2}`)],
  }));
  const moves = [
    { text: "The first part is done.", tokens: 20_000 },
    work(180_000),
    save(181_000, handoff("A finding worth keeping. ".repeat(60))),
    work(210_000),
    ...steps,
  ];
  const model = await connectGemini(box, play(moves), { model: { compressionThreshold: 0.2 } });
  await install(box, "gemini");
  await gemini(box, TASK);
  await gemini(box, "Now add coupons.", { args: ["--resume", "latest"] });

  const since = model.requests.slice(model.requests.findLastIndex(({ kind }) => kind === "summary") + 2);
  const copies = since.map(({ text }) => text.split("[context-guardian:restore]").length - 1).join("");
  // The cut is made just before a request, so that one request goes without.
  expect(copies).toMatch(/^1{5}(01{3,4})+0?$/);
  expect(since[copies.indexOf("0") + 1].latest).toMatch(new RegExp(`given again.*${TASK}`, "s"));
  expect(loggedErrors(box)).toBe("");
});
