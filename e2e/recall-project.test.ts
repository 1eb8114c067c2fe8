import { execFileSync } from "node:child_process";
import { delimiter, join } from "node:path";
import { expect, test } from "vitest";
import { install } from "./other-hosts/journey.ts";
import { play, playUntilUp } from "./rig/agent.ts";
import { CLAUDE_DIR, claude, connectModel } from "./rig/claude.ts";
import { connectCodex } from "./rig/codex.ts";
import { loggedErrors, sandbox } from "./rig/fixture.ts";
import { connectGemini } from "./rig/gemini.ts";
import { connectOpencode, opencode } from "./rig/opencode.ts";
import { connectPi, pi } from "./rig/pi.ts";
import { start } from "./rig/process.ts";

const QUERY = "payment provider";
const withProject = { query: QUERY, project: true };

const HOSTS = [
  {
    name: "claude-code",
    connect(box, script) {
      box.env.PATH = `${CLAUDE_DIR}${delimiter}${box.env.PATH}`;
      return connectModel(box, script);
    },
    run: (box, prompt, options) => claude(box, prompt, { ...options, plugin: null }),
    call: { name: "Skill", input: { skill: "context-guardian:recall", args: `${QUERY} --project` } },
  },
  {
    name: "codex",
    connect: connectCodex,
    run: (box, prompt, options) =>
      start(box, "codex", ["exec", "--dangerously-bypass-hook-trust", prompt], options),
    call: { name: "mcp__context_guardian.recall", input: withProject },
  },
  {
    name: "gemini",
    connect: connectGemini,
    run: (box, prompt, options) =>
      start(box, "gemini", ["--model", "gemini-2.5-pro", "--prompt", prompt], options),
    call: { name: "mcp_context-guardian_recall", input: { query: `--project ${QUERY}` } },
  },
  { name: "opencode", connect: connectOpencode, run: opencode, call: { name: "recall", input: withProject } },
  { name: "pi", connect: connectPi, run: pi, call: { name: "recall", input: withProject } },
];

// A headless host refuses whatever would need a permission prompt.
test.each(HOSTS)(
  "on $name, an agent in a new worktree finds a decision from before the install",
  async ({ name, connect, run, call }) => {
    const box = sandbox();
    let script = play([{ tokens: 9000, text: "We take Adyen, for its fees." }]);
    const model = await connect(box, (request) => script(request));
    expect(await run(box, "Choose a payment provider.", {})).toMatchObject({ status: 0 });

    await install(box, name);
    const cwd = join(box.root, "next day");
    execFileSync("git", ["worktree", "add", "-b", "next", cwd], {
      cwd: box.project,
      env: box.env,
      stdio: "ignore",
    });
    script = playUntilUp([{ tokens: 9000, tools: [call] }]);
    await run(box, "Go on with the checkout.", { cwd });

    expect(model.requests.at(-1).latest).toMatch(
      /the agent's reply, task \S+ "Choose a payment provider\.", [\d-]+\n```\nWe take Adyen/,
    );
    expect(loggedErrors(box)).toBe("");
  },
);
