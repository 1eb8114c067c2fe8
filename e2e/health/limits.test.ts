import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { heard, play, work } from "../rig/agent.ts";
import { claude, connectModel } from "../rig/claude.ts";
import { loggedErrors, sandbox } from "../rig/fixture.ts";
import { cli } from "../rig/process.ts";
import { optionsFor } from "../rig/set-ups.ts";
import { shownToUser, VERBOSE } from "./shown.ts";

const ARN = "arn:aws:bedrock:us-east-1:123456789012:application-inference-profile/a1b2c3";
const TOO_LONG = {
  error: {
    status: 400,
    type: "invalid_request_error",
    message: "prompt is too long: 129000 tokens > 128000 maximum",
  },
};
const statusOf = async (box) => JSON.parse((await cli(box, ["status", "--json"])).stdout);

describe.each([
  ["the mod", "command hooks alone", "team-default"],
  ["command hooks alone", "the mod", ARN],
])("with %s, then %s, an unknown model such as %s", (first, second, name) => {
  const run = (box, setUp) =>
    claude(box, "Add a discount.", optionsFor(box, setUp, { model: name, args: VERBOSE }));

  test("is taken to have 200k, which the agent and the user are told", async () => {
    const box = sandbox();
    const model = await connectModel(box, play([work(20_000), work(145_000), work(170_000)]));
    const outcome = await run(box, first);
    expect(model.requests[2].latest).toMatch(/assumed to be 167,000\. A handoff is due/);
    expect(model.requests[3].latest).toMatch(/holds about 170,\d00 tokens\. Its limit is not known/);
    expect(model.requests[3].text).not.toMatch(/tokens left/);
    expect(shownToUser(outcome, /is not known, so .* CLAUDE_CODE_MAX_CONTEXT_TOKENS/)).toHaveLength(1);
    expect(loggedErrors(box)).toBe("");
  });

  test("teaches its limit with one compaction", async () => {
    const box = sandbox();
    await connectModel(box, play([work(20_000), work(60_000), work(126_000), TOO_LONG, work(20_000)]));
    await run(box, first);
    for (const setUp of [first, second]) {
      const model = await connectModel(box, play([work(20_000), work(110_000)]));
      const outcome = await run(box, setUp);
      expect(model.requests.map(heard)).toEqual(["-", "-", "due"]);
      expect(shownToUser(outcome, /assumed/)).toEqual([]);
    }
    expect(await statusOf(box)).toMatchObject({ sources: { limit: "learned" } });
  });
});

test.each([
  ["claude-opus-5-6", { modelSettings: { "claude-opus-5-6": { autoCompactWindow: 200_000 } } }, 167_000],
  ["claude-haiku-5-5", {}, 367_000],
  ["claude-fable-5-2", {}, 367_000],
])("command hooks remind %s with %j before the host compacts at %i", async (name, settings, limit) => {
  const box = sandbox();
  box.write(join(box.home, ".claude/settings.json"), settings);
  const model = await connectModel(box, play([20_000, limit * 0.86, limit - 1000, limit].map(work)));
  await claude(box, "Add a discount.", optionsFor(box, "command hooks alone", { model: name }));
  expect(model.requests.map((request) => (request.kind === "main" ? heard(request) : request.kind))).toEqual([
    "-",
    "-",
    "due",
    "emergency",
    "summary",
    expect.stringContaining("restore"),
  ]);
});
