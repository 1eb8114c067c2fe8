import { delimiter, join } from "node:path";
import { describe, expect, test } from "vitest";
import { play, work } from "../rig/agent.ts";
import { claude, connectModel } from "../rig/claude.ts";
import { fetchPackages } from "../rig/fetch.ts";
import { sandbox } from "../rig/fixture.ts";
import { succeeds, withClaudeOnPath } from "../rig/installed.ts";
import { cli } from "../rig/process.ts";
import { optionsFor } from "../rig/set-ups.ts";

test.each([
  ["claude-code", "@anthropic-ai/claude-code@2.1.112", "2.1.176"],
  ["codex", "@openai/codex@0.150.0", "0.153.0"],
  ["gemini", "@google/gemini-cli@0.38.2", "0.45.2"],
])(
  "install and doctor refuse a %s that is too old, and name the least version",
  async (host, spec, least) => {
    const box = sandbox();
    box.env.PATH = join(fetchPackages(spec), ".bin") + delimiter + box.env.PATH;
    const installed = await cli(box, ["install", "--host", host, "--yes"]);
    expect(installed).toMatchObject({
      status: 1,
      stderr: expect.stringContaining(`${least} or later is needed`),
    });
    const checked = await cli(box, ["doctor", "--host", host]);
    expect(checked).toMatchObject({ status: 1, stdout: expect.stringMatching(`FAIL .*${least} or later`) });
  },
);

describe("doctor looks at the latest compaction", () => {
  async function findingAfter(counts, optionsIn) {
    const box = withClaudeOnPath();
    await succeeds(box, "install", "--yes");
    await connectModel(box, play(counts.map(work)));
    await claude(box, "Add a discount.", { plugin: null, ...optionsIn?.(box) });
    return /^\w+ +Compactions .*(\n +→.*)?/m.exec((await succeeds(box, "doctor")).stdout)[0];
  }

  test("and is content if a request came before it", async () => {
    expect(await findingAfter([20_000, 150_000, 167_000])).toMatch(/^ok .*came after a request/);
  });

  test("and finds a flag that the command hooks cannot see", async () => {
    const options = { model: "claude-opus-5-6", plugin: null, args: ["--autocompact", "200000"] };
    const finding = await findingAfter([20_000, 150_000, 167_000], (box) =>
      optionsFor(box, "command hooks alone", options),
    );
    expect(finding).toMatch(/^warn .*at 167,\d+ tokens with no request .*compacts earlier.*\n.*set "limit"/);
  });

  test("and finds one step that was too large", async () => {
    expect(await findingAfter([20_000, 60_000, 175_000])).toMatch(
      /^warn .*one step took the context there from 60,/,
    );
  });

  test("and finds a session in which no hook ran", async () => {
    const finding = await findingAfter([20_000, 150_000, 167_000], () => ({
      args: ["--settings", '{"disableAllHooks":true}'],
    }));
    expect(finding).toMatch(/^warn .*the hooks never ran in it/);
  });
});
