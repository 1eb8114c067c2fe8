import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { install } from "./other-hosts/journey.ts";
import { bash, play, playUntilUp, work } from "./rig/agent.ts";
import { claude, connectModel } from "./rig/claude.ts";
import { codex, connectCodex } from "./rig/codex.ts";
import { loggedErrors, sandbox } from "./rig/fixture.ts";
import { connectGemini } from "./rig/gemini.ts";
import { cli, start } from "./rig/process.ts";
import { optionsFor } from "./rig/set-ups.ts";
import { END } from "./rig/versions.ts";

const TOKEN = `ghp_${"a1B2".repeat(9)}`;
const FACT = "deploy failed: quota 4711 exceeded";
const SUBAGENTS_FACT = "the subagent's quota is 99";

/** A project with two logs. Their words are in no prompt and no command, so only output can hold them. */
function shop() {
  const box = sandbox();
  box.write("deploy.log", `${FACT}\nretry with ${TOKEN}\n`);
  box.write("other.log", SUBAGENTS_FACT);
  return box;
}

// Some versions of Claude Code put back a file that was read with `cat`.
const readLog = (name) => ({ tokens: 20_000, tools: [bash(`grep . ${name}`)] });
const call = (name, input) => ({ tokens: 20_000, tools: [{ name, input }] });
const answersTo = (model, kind) =>
  model.requests
    .filter((request) => request.kind === kind && request.latest.includes("] Recall:"))
    .map(({ latest }) => latest.slice(latest.indexOf("] Recall:")));

/** Asks in context 3 for the output of context 1, twice, and then for its entry by the id that it was given. */
const searches = (recall) => [
  recall({ query: "exceeding quotas" }),
  recall({ query: "exceeding quotas" }),
  ({ latest }) => recall({ id: /#\d+ (\w+), tool output/.exec(latest)?.[1] }),
];

function expectFound(box, model) {
  const answers = answersTo(model, "main");
  expect(answers).toHaveLength(3);
  for (const answer of answers) {
    expect(answer).toMatch(/tool output, context 1, .* ago\n```\n\$ grep \. deploy\.log\n/);
    expect(answer.split(FACT)).toHaveLength(2);
    expect(answer).toContain("retry with [masked]");
    expect(answer).not.toContain("similar");
  }
  const asking = model.requests.find(({ reply }) => JSON.stringify(reply).includes("exceeding"));
  expect(asking.text).not.toContain(FACT);

  expect(loggedErrors(box)).toBe("");

  const [own] = answersTo(model, "subagent");
  expect(own).toContain(SUBAGENTS_FACT);
  expect(own).not.toContain(FACT);
}

async function expectThreeContexts(box, host) {
  expect((await cli(box, ["recall", "--host", host])).stdout).toMatch(/^Context 3: /m);
  const history = (await cli(box, ["history", "--host", host])).stdout;
  expect(history).toMatch(/^Context 3 .*Recalled at step \d: exceeding quotas/ms);
}

test.each(["the mod", "command hooks alone"] as const)(
  "Claude Code with %s recalls through the skill",
  async (setUp) => {
    const box = shop();
    const skill = (args) => call("Skill", { skill: "context-guardian:recall", args });
    const recall = ({ query, id }) => skill(query ?? `--id ${id}`);
    const compact = [work(30_000), work(168_000)];
    const launch = {
      description: "Look",
      prompt: "Look into it.",
      subagent_type: "general-purpose",
      run_in_background: false,
    };
    const parent = play([
      readLog("deploy.log"),
      ...compact,
      ...compact,
      ...searches(recall),
      call("Agent", launch),
    ]);
    const child = play([readLog("other.log"), skill("quota --transcript=deploy.log")]);
    const model = await connectModel(box, (request) => (request.agentId ? child : parent)(request));
    await claude(box, "Ship it.", optionsFor(box, setUp));

    expectFound(box, model);
    await expectThreeContexts(box, "claude-code");
  },
);

test("Codex recalls through the tool, in a read-only sandbox and a state folder of the user's choice", async () => {
  const box = shop();
  box.env.CONTEXT_GUARDIAN_HOME = box.state = join(box.root, "state");
  const recall = (input) => call("mcp__context_guardian.recall", input);
  const compact = [work(30_000), work(250_000)];
  let parent = playUntilUp([
    readLog("deploy.log"),
    ...compact,
    ...compact,
    ...searches(recall),
    call("collaboration.spawn_agent", { task_name: "look", message: "Look into it." }),
    call("collaboration.wait_agent", { timeout_ms: 120_000 }),
  ]);
  const child = playUntilUp([readLog("other.log"), recall({ query: "quota" })]);
  const model = await connectCodex(box, (request) => (request.agentId ? child : parent)(request));
  await install(box, "codex");
  await start(box, "codex", ["exec", "--dangerously-bypass-hook-trust", "Ship it."]);
  expectFound(box, model);
  await expectThreeContexts(box, "codex");
  expect(model.requests.at(-1).text).toContain("the tool mcp__context_guardian__recall");

  // Without its hooks a session is unknown to us, and must not be given the latest one instead.
  parent = playUntilUp([recall({ query: "quota" })]);
  await codex(box, "Ship it again.", { trusted: false });
  expect(model.requests.at(-1).latest).toContain("no record of this session");
});

test("Gemini CLI recalls through the tool, which install allows and uninstall takes away", async ({
  skip,
}) => {
  skip(END === "oldest", "its transcript does not show that a subagent is at work");
  const box = shop();
  const recall = ({ query, id }) => call("mcp_context-guardian_recall", { query: query ?? `--id ${id}` });
  const endTurn = (tokens) => ({ tokens, text: `Done for now. ${"It went well. ".repeat(300)}` });
  const parent = play([
    readLog("deploy.log"),
    endTurn(20_000),
    work(250_000),
    endTurn(20_000),
    work(250_000),
    ...searches(recall),
    call("invoke_agent", { agent_name: "generalist", prompt: "Look into it." }),
  ]);
  const child = play([
    readLog("other.log"),
    recall({ query: "quota" }),
    call("complete_task", { result: { response: "Seen." } }),
  ]);
  const settings = { model: { compressionThreshold: 0.2 }, tools: { allowed: ["run_shell_command"] } };
  const model = await connectGemini(
    box,
    (request) => (request.kind === "main" ? parent : child)(request),
    settings,
  );
  expect(await install(box, "gemini")).toContain("without asking you");
  const gemini = (...args) => start(box, "gemini", ["--model", "gemini-2.5-pro", ...args]);
  await gemini("--prompt", "Ship it.");
  await gemini("--resume", "latest", "--prompt", "Go on.");
  await gemini("--resume", "latest", "--prompt", "Finish.");
  expectFound(box, model);
  await expectThreeContexts(box, "gemini");

  await cli(box, ["uninstall", "--host", "gemini", "--yes"]);
  expect(existsSync(join(box.home, ".gemini/policies"))).toBe(false);
});
