import { join } from "node:path";
import { expect, test } from "vitest";
import { handoff, namedFile } from "../rig/agent.ts";
import { loggedErrors, sandbox } from "../rig/fixture.ts";
import { cli } from "../rig/process.ts";
import { scene } from "./scene.ts";

const CONTEXT = ["--segments", "context"];

test("shows the reminders' percent through a climb, and never the old one after a compaction", async () => {
  const box = sandbox();
  const { line, freshLine, respond, hook, compact, payload } = scene(box);
  expect(await line(CONTEXT)).toBe("░░░░░░░░░░ unknown");

  respond(120_000);
  respond(125_000, "Read", {}, "x".repeat(28_500));
  expect(await hook()).toContain("at 80% of its limit");
  expect(await freshLine(CONTEXT)).toBe("████████░░ 80% ~6 steps left");

  respond(145_000);
  const request = JSON.parse(await hook()).hookSpecificOutput.additionalContext;
  expect(request).toContain("at 86% of its limit");
  expect(await line(CONTEXT, { stdin: payload(125_000) })).toBe("█████████░ 86% handoff due");

  box.write(namedFile(request), handoff("ONE"));
  await hook();
  expect(await line(CONTEXT)).toBe("█████████░ 86% saved ✓");
  respond(171_000);
  expect(await line(CONTEXT)).toBe("██████████ 100% 💀 saved ✓");

  await hook({ hook_event_name: "SessionStart", source: "compact" });
  expect(await line(CONTEXT, { stdin: payload(171_000) })).toBe("░░░░░░░░░░ unknown");
  compact();
  for (const used of [171_000, 0])
    expect(await line(CONTEXT, { stdin: payload(used) })).toBe("░░░░░░░░░░ unknown");
  respond(30_000);
  expect(await line(CONTEXT, { stdin: payload(171_000) })).toBe("██░░░░░░░░ 17%");
  expect(loggedErrors(box)).toBe("");
});

test("a count far past the assumed limit revises it", async () => {
  const { line, respond, payload } = scene(sandbox(), "a-new-model");
  respond(352_000);
  expect(await line(CONTEXT, { stdin: payload(352_000, 0) })).toBe("████░░░░░░ 36%");
});

test("the compaction window that the payload implies reaches the hooks", async () => {
  const { line, respond, hook, payload } = scene(sandbox(), "claude-opus-5-6");
  respond(190_000);
  expect(await hook()).toBe("");
  expect(await line(CONTEXT, { stdin: payload(190_000, 1_000_000, 250_000) })).toContain("87%");
  expect(await hook()).toContain("87% of 217,000 tokens");
});

test("with no count in the transcript, the payload's is a floor for the hooks until the first reset", async () => {
  const { line, hook, payload } = scene(sandbox());
  const stale = { stdin: payload(150_000) };
  expect(await line(CONTEXT, stale)).toBe("█████████░ 89% handoff due");
  expect(await hook()).toContain("about 89% (estimated)");

  await hook({ hook_event_name: "SessionStart", source: "compact" });
  expect(await hook()).toBe("");
  expect(await line(CONTEXT, stale)).toBe("█░░░░░░░░░ ~10%");
  expect(await hook()).toBe("");
});

test("a payload that drops to zero takes its count back", async () => {
  const { line, payload } = scene(sandbox());
  expect(await line(CONTEXT, { stdin: payload(120_000) })).toBe("███████░░░ 71%");
  expect(await line(CONTEXT, { stdin: payload(0) })).toBe("░░░░░░░░░░ unknown");
});

test("a muted session is not said to owe a handoff", async () => {
  const box = sandbox();
  const { line, respond, hook } = scene(box);
  respond(150_000);
  await hook();
  await cli(box, ["mute"]);
  expect(await line(CONTEXT)).toBe("█████████░ 89% muted");
});

test("still shows the percent when no state can be kept", async () => {
  const box = sandbox();
  const { line, respond } = scene(box);
  respond(84_000);
  const env = { CONTEXT_GUARDIAN_HOME: box.write(join(box.root, "a file"), ""), TMPDIR: box.root };
  expect(await line([], { env })).toBe("Sonnet 4.6 │ shop │ █████░░░░░ 50%");
});
