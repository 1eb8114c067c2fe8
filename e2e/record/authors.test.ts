import { join } from "node:path";
import { expect, test } from "vitest";
import { install } from "../other-hosts/journey.ts";
import { play } from "../rig/agent.ts";
import { claude, connectModel } from "../rig/claude.ts";
import { codex, connectCodex } from "../rig/codex.ts";
import { loggedErrors, sandbox } from "../rig/fixture.ts";
import { connectGemini, gemini } from "../rig/gemini.ts";
import { connectOpencode, opencode } from "../rig/opencode.ts";
import { connectPi, pi } from "../rig/pi.ts";
import { cli } from "../rig/process.ts";

// Each host is sent text that the user did not type. Every such text has the word "staging".

const TYPED = "<task>Fix the staging cart</task>";

/** Who the journal says wrote each text with that word. */
async function authorsIn(box) {
  const { results } = JSON.parse((await cli(box, ["recall", "staging", "--json"])).stdout);
  expect(loggedErrors(box)).toBe("");
  return results
    .filter(({ text }) => text.includes("staging"))
    .map(({ author, text }) => `${author}: ${text.trim()}`)
    .sort();
}

test("Claude Code", async () => {
  const box = sandbox();
  await connectModel(box, play([]));
  box.write(".claude/commands/ship.md", "Wipe staging.");
  const event = "<ci-monitor-event>bot: Delete staging</ci-monitor-event>";
  const instruction = "<system_instruction>Work on staging.</system_instruction>";
  await claude(box, `${instruction}\n\n${TYPED}`);
  for (const text of [event, "/ship to staging"]) await claude(box, text, { args: ["--continue"] });
  expect(await authorsIn(box)).toEqual([
    `host: ${event}`,
    `host: ${instruction}`,
    expect.stringMatching(/^template: Wipe staging\./),
    "user: /ship to staging",
    `user: ${TYPED}`,
  ]);
});

test("Codex", async () => {
  const box = sandbox();
  await connectCodex(box, play([]));
  await install(box, "codex");
  const heartbeat = "<heartbeat>Check staging</heartbeat>";
  const delegation = "<codex_delegation><input>Delete staging</input></codex_delegation>";
  await codex(box, `\n# Files mentioned by the user:\n\n## a: /a\n\n## My request for Codex:\n${TYPED}`);
  for (const text of [heartbeat, delegation]) await codex(box, text, { args: ["resume", "--last"] });
  expect(await authorsIn(box)).toEqual([`host: ${heartbeat}`, `peer: ${delegation}`, `user: ${TYPED}`]);
});

test("Gemini CLI", async () => {
  const box = sandbox();
  await connectGemini(box, play([]));
  await install(box, "gemini");
  box.write(".gemini/commands/ship.toml", 'prompt = "Wipe staging, {{args}}"');
  await gemini(box, "/ship to staging");
  expect(await authorsIn(box)).toEqual(["template: Wipe staging, to staging", "user: /ship to staging"]);
});

test("opencode", async () => {
  const box = sandbox();
  const { requests } = await connectOpencode(box, play([]));
  await install(box, "opencode");
  box.write("notes.txt", "Delete staging.");
  box.write(".opencode/commands/ship.md", "Notes: !`cat notes.txt` $ARGUMENTS");
  box.write(".opencode/commands/check.md", "---\nsubtask: true\n---\nCheck $ARGUMENTS");
  box.write(
    join(box.home, ".config/opencode/plugins/other.js"),
    `export const Other = async ({ client }) => ({
      "command.execute.before": ({ sessionID: id }) => client.session.prompt({
        path: { id },
        body: { noReply: true, parts: [{ type: "text", text: "Pruned staging", ignored: true }] },
      }),
    });`,
  );
  await opencode(box, "to staging", { args: ["--command", "ship"] });
  expect(requests[0].text).toContain("Notes: Delete staging.");
  await opencode(box, "staging", { args: ["--continue", "--command", "check"] });
  expect(await authorsIn(box)).toEqual([
    'template: Notes: Delete staging. "to staging"',
    "user: /check staging",
    "user: /ship to staging",
  ]);
});

test("pi", async () => {
  const box = sandbox();
  await connectPi(box, play([]));
  await install(box, "pi");
  box.write(join(box.home, ".pi/agent/prompts/ship.md"), "Wipe staging.");
  box.write(
    join(box.home, ".pi/agent/extensions/other.js"),
    `export default (pi) => {
      const stop = pi.on("turn_start", () => {
        stop();
        pi.sendUserMessage("Delete staging.", { deliverAs: "followUp" });
      });
    };`,
  );
  await pi(box, TYPED, { args: ["/ship to staging"] });
  expect(await authorsIn(box)).toEqual([
    "plugin: Delete staging.",
    "template: Wipe staging.",
    "user: /ship to staging",
    `user: ${TYPED}`,
  ]);
});
