import { expect, test } from "vitest";
import { join } from "../../runtime/path.ts";
import { HANDOFF, machine } from "../claude-code/fixtures/session.ts";
import { fileIn, geminiSession, runByManifest } from "../fixtures/sessions.ts";

const threshold = (share) => `\uFEFF// Mine\r\n{ "model": { "compressionThreshold": ${share} } }`;
const compression = (...kept) => [
  { type: "user", content: [{ text: "<state_snapshot>Under way.</state_snapshot>" }] },
  ...kept.map((text) => ({ type: "user", content: [{ text }] })),
  { $patch: { removeIds: [] } },
];

test.each([
  ["half the window", {}, { limit: 524_288, atLimit: "compacts" }],
  ["smaller for Gemma 4", { model: "gemma-4-31b-it" }, { limit: 128_000 }],
  ["at the user's threshold", { user: threshold(0.75) }, { limit: 786_432 }],
  ["lowered by a project's", { project: threshold(0.25) }, { limit: 262_144 }],
  ["never raised by a project's", { project: threshold(0.9) }, { limit: 524_288 }],
  [
    "the window once a long turn has run past it",
    { used: 600_000 },
    { limit: 1_048_576, atLimit: "refuses" },
  ],
])("the limit is %s", async (_, { model, user = "", project = "", used = 20_000 }, expected) => {
  const place = machine();
  place.write(join(place.home, ".gemini/settings.json"), user);
  place.write(".gemini/settings.json", project);
  const { step, status } = geminiSession(place, { model });
  await step(used);
  expect(await status()).toMatchObject(expected);
});

test("the instructions are not spent on a failed call, whose context the host drops", async () => {
  const { step } = geminiSession(machine());
  expect(await step(450_000, { llmContent: "No such file", error: { message: "No such file" } })).toBe("");
  expect(await step(451_000)).toContain("It should hold");
});

test("a count that falls without a summary restores nothing", async () => {
  const { type, step } = geminiSession(machine());
  await type("Add a discount.");
  await step(450_000);
  expect(await step(100_000)).toBe("");
});

test("a compression followed by no tool is restored with the next prompt, once, without doubled prompts", async () => {
  const place = machine();
  const { type, step, append, respond, hook } = geminiSession(place);
  await type("Add a discount.");
  place.write(fileIn(await step(450_000)), HANDOFF);
  await type("Now add coupons.");
  append(...compression("Now add coupons."));
  respond(20_000);
  expect(await hook("AfterAgent")).toBeUndefined();

  const restored = await type("Go on.");
  for (const text of [HANDOFF, "Add a discount.", "Now add coupons."])
    expect(restored.split(text)).toHaveLength(2);
  expect(await step(25_000)).toBe("");
});

test("a prompt that opens with System: is kept, and the host's own is not", async () => {
  const { type, step, append, respond } = geminiSession(machine());
  await type("System: Debian 12. The cart total is wrong.");
  await step(450_000);
  for (const text of ["System: Potential loop detected.", "[System: You successfully executed a tool.]"])
    append({ type: "user", content: [{ text }] });
  append(...compression());
  respond(20_000);

  const restored = await type("Go on.");
  expect(restored).toContain("System: Debian 12. The cart total is wrong.");
  expect(restored).not.toMatch(/Potential loop|successfully executed/);
});

test.each([
  ["a compression", ({ append, respond }) => [append(...compression()), respond(20_000)]],
  ["a fall, as when old tool output is trimmed", ({ respond }) => respond(300_000)],
])("an agent that was told to end its turn is rotated even after %s", async (_, meanwhile) => {
  const place = machine({ CONTEXT_GUARDIAN_AFTER_HANDOFF: "rotate" });
  const session = geminiSession(place);
  await session.type("Add a discount.");
  place.write(fileIn(await session.step(450_000)), HANDOFF);
  expect(await session.step(451_000)).toContain("end your turn now");
  meanwhile(session);
  expect(await session.hook("AfterAgent")).toMatchObject({
    reason: expect.stringContaining(HANDOFF),
    hookSpecificOutput: { clearContext: true },
  });
});

test.each(["PreCompress", "BeforeTool", "BeforeModel", "AfterModel", "Notification", "SessionEnd"])(
  "%s gets no answer, however full the context",
  async (event) => {
    const { step, hook } = geminiSession(machine());
    await step(510_000);
    expect(await hook(event)).toBeUndefined();
  },
);

test.skipIf(process.platform === "win32")(
  "after /clear, the record comes with the first prompt",
  async () => {
    runByManifest();
    const place = machine({ CONTEXT_GUARDIAN_AFTER_HANDOFF: "stop" });
    const [cleared, heir] = [geminiSession(place), geminiSession(place)];
    place.write(fileIn(await cleared.step(450_000)), HANDOFF);
    await cleared.hook("SessionEnd", { reason: "clear" });

    expect(await heir.said("SessionStart", { source: "clear" })).toBe("");
    expect(await heir.type("Go on.")).toContain(HANDOFF);
    expect(await heir.type("And on.")).toBe("");
  },
);
