import { expect, test } from "vitest";
import { IN_PROCESS_HOSTS } from "../other-hosts/in-process.ts";
import { install, TASK } from "../other-hosts/journey.ts";
import { bash, play, work } from "../rig/agent.ts";
import { claude, connectModel } from "../rig/claude.ts";
import { codex, connectCodex } from "../rig/codex.ts";
import { loggedErrors, sandbox } from "../rig/fixture.ts";
import { connectGemini, gemini } from "../rig/gemini.ts";
import { cli } from "../rig/process.ts";
import { optionsFor, SET_UPS } from "../rig/set-ups.ts";
import { lastRecord, recordIn } from "./conversation.ts";

const FINDINGS = Array.from({ length: 5 }, (_, i) =>
  Array.from({ length: 120 }, (_, n) => `Finding ${i}.${n} is that <Cart> rounds up.`).join(" "),
);

/** Says 24,000 characters, announces a call, makes it, and so reaches `tokens`. */
const talk = (tokens) => [
  ...FINDINGS.map((text, i) => ({ tokens: 20_000, text, tools: [bash(`echo ${i}`)] })),
  { ...work(21_000), text: "Now let me post the review." },
  { tokens, tools: [bash("echo posted review $((40 + 2))")] },
];

function expectWhole(box, record) {
  const given = record.replaceAll("&lt;", "<").replaceAll("&gt;", ">");
  for (const text of [TASK, ...FINDINGS]) expect(given.includes(text), text.slice(0, 20)).toBe(true);
  expect(given).toMatch(/let me post the review\.\n.*\$ echo posted review.*posted review 42/s);
  expect(loggedErrors(box)).toBe("");
}

test.each(SET_UPS)(
  "Claude Code with %s gets a long record whole, and the end of a long output",
  async (setUp) => {
    const box = sandbox();
    const tests = bash("seq -f 'ok %g - the cart' 5000; echo $((5000 + 1)) passed");
    const moves = [{ tokens: 20_000, tools: [tests] }, ...talk(168_000)];
    const { requests } = await connectModel(box, play(moves));
    await claude(box, TASK, optionsFor(box, setUp));

    const record = recordIn(requests.at(-1).text);
    expectWhole(box, record);
    expect(record).toContain("ok 5000 - the cart\n  5001 passed\n");
    expect(requests.at(-1).text.includes("Part 1 of")).toBe(setUp !== "the mod");
  },
);

test("Claude Code's resume skill and continuation agent get it whole too", async () => {
  const box = sandbox();
  const launch = {
    name: "Agent",
    input: { subagent_type: "context-guardian:continuation", description: "Go on", prompt: "Finish." },
  };
  await connectModel(box, play(talk(30_000)));
  await claude(box, TASK);
  const { stdout } = await claude(box, "Hello.", { args: ["--output-format", "json"] });
  const session = ["--resume", JSON.parse(stdout).session_id];
  const id = JSON.parse((await cli(box, ["resume", "--list", "--json"])).stdout).at(-1).session;

  const typed = await connectModel(box, play([{ tokens: 40_000, tools: [launch] }]));
  await claude(box, `/context-guardian:resume ${id}`, { args: [...session, "--allowedTools", "Agent"] });
  expectWhole(box, recordIn(typed.requests[0].text));
  expectWhole(box, recordIn(typed.requests.find(({ kind }) => kind === "subagent").text));

  const skill = { name: "Skill", input: { skill: "context-guardian:resume", args: id } };
  const called = await connectModel(box, play([{ tokens: 20_000, tools: [skill] }]));
  await claude(box, "Go on with the cart.");
  expectWhole(box, recordIn(called.requests[1].text));
});

test("Codex gets a long record whole", async () => {
  const box = sandbox();
  const { requests } = await connectCodex(box, play(talk(250_000)));
  await install(box, "codex");
  await codex(box, TASK);
  expectWhole(box, recordIn(requests.at(-1).text));
});

test("Gemini CLI gets a long record whole, after a long output too", async () => {
  const box = sandbox();
  // The host compresses only what came before the latest prompt.
  const moves = talk(210_000).toSpliced(-2, 0, { text: "That is all.", tokens: 21_000 });
  moves.push({ tokens: 9000, tools: [bash("seq 20000")] });
  const { requests } = await connectGemini(box, play(moves), { model: { compressionThreshold: 0.2 } });
  await install(box, "gemini");
  await gemini(box, TASK);
  await gemini(box, "Post it.", { args: ["--resume", "latest"] });
  expectWhole(box, lastRecord(requests));
});

test.each(IN_PROCESS_HOSTS)("$name gets a long record whole", async ({ name, limit, connect, run }) => {
  const box = sandbox();
  const filler = {
    tokens: 9000,
    tools: [bash("seq 10000 17000"), bash("seq 20000 27000"), bash("seq 30000 37000")],
  };
  const { requests } = await connect(box, play([filler, ...talk(limit + 100)]));
  await install(box, name);
  await run(box, TASK);
  expectWhole(box, recordIn(requests.at(-1).text));
});
