// The product's main job, as a user installs it, on the versions of the hosts that TEST_VERSIONS picks.
import { expect, test } from "vitest";
import { CLIMB, climb, install, TASK } from "../other-hosts/journey.ts";
import { handoff, heard, indented, play, work } from "../rig/agent.ts";
import { claude, connectModel } from "../rig/claude.ts";
import { codex, connectCodex } from "../rig/codex.ts";
import { loggedErrors } from "../rig/fixture.ts";
import { connectGemini, gemini } from "../rig/gemini.ts";
import { withClaudeOnPath } from "../rig/installed.ts";
import { testedVersion } from "../rig/versions.ts";

const HOSTS = [
  {
    host: "claude-code",
    version: testedVersion("@anthropic-ai/claude-code"),
    limit: 167_000,
    connect: connectModel,
    run: (box) => claude(box, TASK, { plugin: null }),
    reset: work(170_000),
  },
  {
    host: "codex",
    version: testedVersion("@openai/codex"),
    limit: 244_800,
    connect: connectCodex,
    run: (box) => codex(box, TASK),
    reset: work(244_800),
  },
  {
    host: "gemini",
    version: testedVersion("@google/gemini-cli"),
    limit: 524_288,
    connect: connectGemini,
    // Gemini CLI never compresses a first turn, so here the reset is a rotation.
    run: (box) => gemini(box, TASK, { env: { CONTEXT_GUARDIAN_AFTER_HANDOFF: "rotate" } }),
    reset: { text: "Handed off.", tokens: 475_000 },
  },
];

test.each(HOSTS.map((each) => [each.host, each.version, each]))(
  "%s %s is reminded until it saves, and gets back its task and handoff",
  async (host, _, { limit, connect, run, reset }) => {
    const box = withClaudeOnPath();
    const model = await connect(box, play([...climb(limit, "ONE"), reset, work(20_000)]));
    await install(box, host);
    expect((await run(box)).status).toBe(0);

    const requests = model.requests.filter(({ kind }) => kind === "main");
    expect(requests.map(heard)).toEqual(["-", ...CLIMB, expect.stringContaining("restore"), "-"]);
    const record = requests[7].latest.split("This is a record").at(-1);
    for (const text of [TASK, indented(handoff("ONE"))]) expect(record).toContain(text);
    expect(loggedErrors(box)).toBe("");
  },
);
