import { existsSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { handoff, play, save, work } from "../rig/agent.ts";
import { claude, connectModel } from "../rig/claude.ts";
import { sandbox } from "../rig/fixture.ts";
import { cli } from "../rig/process.ts";
import { optionsFor } from "../rig/set-ups.ts";
import { scene } from "./scene.ts";

test.each(["the mod", "command hooks alone"])("tells what happened in a real run with %s", async (setUp) => {
  const box = sandbox();
  const climb = [40_000, 128_000, 144_000, 146_000].map(work);
  await connectModel(
    box,
    play([...climb, save(150_000, handoff("ONE")), work(155_000), work(168_000), work(30_000)]),
  );
  await claude(box, "Add a discount.", optionsFor(box, setUp));

  const { stdout, status } = await cli(box, ["history"]);
  expect(status).toBe(0);
  expect(stdout).toContain("Gave a heads-up at step 2\n  Asked for a handoff at step 3");
  expect(stdout).toContain("Handoff saved at step 5");
  expect(stdout).toContain("Compacted by the host, 4 steps after the first request; the record was restored");
  expect(stdout).toMatch(/ i {3}! {3}· {3}✓/);
});

describe("a transcript that the guardian never saw", () => {
  const draw = async (box, transcript, env = {}) =>
    (await cli(box, ["history", "--transcript", transcript], { env })).stdout;

  test("is replayed, fits the terminal, and leaves no state", async () => {
    const box = sandbox();
    const { respond, compact, transcript } = scene(box);
    for (let used = 20_000; used < 168_000; used += 1000) respond(used);
    compact();
    respond(30_000, "Read", {}, "x".repeat(28_500));

    const drawn = await draw(box, transcript, { COLUMNS: "70" });
    expect(drawn).toContain("Would have given a heads-up at step 107");
    expect(drawn).toContain("Would have asked for a handoff at step 123, and 25 more times");
    expect(drawn).toMatch(/Read +■+ +97% +10,000 in 1 call\n +Bash .* 148 calls/);
    const chart = drawn.split("\n").filter((line) => line.includes("│"));
    expect(Math.max(...chart.map((line) => line.length))).toBe(69);
    expect(drawn).not.toContain("\x1b");
    expect(existsSync(box.state)).toBe(false);
  });

  test("learns a limit from an early compaction only for the contexts after it", async () => {
    const box = sandbox();
    const { respond, append, transcript } = scene(box);
    const compactMetadata = { trigger: "auto", preTokens: 100_000, durationMs: 63_200 };
    for (const _ of [1, 2]) {
      for (const used of [20_000, 90_000, 99_000]) respond(used);
      append({ type: "system", subtype: "compact_boundary", compactMetadata });
    }
    const [, first, second] = (await draw(box, transcript)).split(/^Context \d/m);
    expect(first).toContain("59% of 167,000 tokens (limit predicted)");
    expect(first).toContain("No request for a handoff came before the compaction at 100,000 tokens");
    expect(first).toContain("The summary took 64 seconds");
    expect(first).not.toContain("Would have");
    expect(second).toContain("of 100,000 tokens (limit learned)\n  Would have asked for a handoff at step 2");
  });

  test("revises a limit only from the step that disproves it", async () => {
    const box = sandbox();
    const { respond, transcript } = scene(box);
    for (const used of [20_000, 150_000, 500_000]) respond(used);
    expect(await draw(box, transcript)).toContain(
      "51% of 967,000 tokens (limit revised)\n  Would have asked for a handoff at step 2\n",
    );
  });

  test("may be a subagent's", async () => {
    const box = sandbox();
    const { append, transcript } = scene(box);
    const usage = { input_tokens: 83_500, output_tokens: 1 };
    const message = { id: "one", role: "assistant", model: "claude-sonnet-4-6", content: [], usage };
    append({ type: "assistant", isSidechain: true, message });
    expect(await draw(box, transcript)).toContain("1 step, up to 50% of 167,000 tokens");
  });

  test("is refused if no model has answered in it", async () => {
    const box = sandbox();
    const { append, transcript } = scene(box);
    append({ type: "user", message: { content: "Hello" } });
    const { status, stderr } = await cli(box, ["history", "--transcript", transcript]);
    expect([status, stderr]).toEqual([1, expect.stringContaining("it holds no response")]);
  });
});
