import { expect, test } from "vitest";
import { join } from "../../runtime/path.ts";
import { HANDOFF, machine } from "../claude-code/fixtures/session.ts";
import { codexSession, fileIn, runByManifest } from "../fixtures/sessions.ts";

const KEY = "model_auto_compact_token_limit";

test.each([
  ["nine tenths of the whole window", { window: 475_000 }, 450_000],
  ["lowered by Codex's config", { toml: `\uFEFF# Mine\r\n${KEY} = 100_000\r\n` }, 100_000],
  ["never raised by it", { toml: `${KEY} = 900000` }, 244_800],
  ["not taken from a profile", { toml: `[profiles.small]\n${KEY} = 50000` }, 244_800],
  ["the usual one if that config is broken", { toml: `${KEY} = = 5` }, 244_800],
  ["revised once use has passed it", { toml: `${KEY} = 10000` }, 244_800],
  ["worked out from our own `window`", { env: { CONTEXT_GUARDIAN_WINDOW: "100000" } }, 90_000],
  ["our own `limit` before all", { env: { CONTEXT_GUARDIAN_LIMIT: "60000" } }, 60_000],
])("the limit is %s", async (_, { window, toml = "", env }, limit) => {
  const place = machine(env);
  place.write(join(place.home, ".codex/config.toml"), toml);
  const { step, status } = codexSession(place, { window });
  await step(20_000);
  expect(await status()).toMatchObject({ used: 20_000, limit });
});

test("two tools of one response get one reminder, though its count comes between them", async () => {
  const { step, tool, count } = codexSession(machine());
  await step(210_000);
  expect(await tool()).toContain("still due");
  count(211_000);
  expect(await tool()).toBe("");
});

test("a tool that ends before its response has been counted waits for the count", async () => {
  const { step, tool, count, system } = codexSession(machine());
  await step(150_000);
  system.sleep = async () => count(210_000);
  expect(await tool()).toContain("A handoff is due");
});

test("`rotate` lets the turn end, and says once that Codex cannot", async () => {
  const { step, hook } = codexSession(machine({ CONTEXT_GUARDIAN_AFTER_HANDOFF: "rotate" }));
  expect(await step(210_000)).toContain("cannot rotate");
  expect(await hook("Stop")).toBeUndefined();
});

test.each(["PreToolUse", "PreCompact", "PostCompact", "SubagentStop", "SessionEnd", "constructor"])(
  "%s gets no answer, however full the context",
  async (event) => {
    const { step, hook } = codexSession(machine());
    await step(240_000);
    expect(await hook(event)).toBeUndefined();
  },
);

test("an offer names enough of an id to tell apart sessions begun in the same minute", async () => {
  const place = machine();
  const earlier = codexSession(place, { id: "01a2acfb-c54c-7b53-b1c4-d6bf07474c8f" });
  place.write(fileIn(await earlier.step(210_000)), HANDOFF);
  await earlier.hook("SessionEnd");
  expect(await codexSession(place).said("SessionStart", { source: "startup" })).toContain(
    '`codex "$(context-guardian resume --session 01a2acfb-c54c)"`',
  );
});

test.skipIf(process.platform === "win32").each([
  ["restores the one session that was open", 0, true],
  ["never guesses between two terminals' sessions", 1, false],
])("/clear %s", async (_, otherTerminals, isRestored) => {
  runByManifest();
  const place = machine({ CONTEXT_GUARDIAN_AFTER_HANDOFF: "stop" });
  await codexSession(place).hook("SessionEnd");
  for (let i = 0; i <= otherTerminals; i++)
    place.write(fileIn(await codexSession(place).step(210_000)), HANDOFF);

  const id = Date.now().toString(16).padStart(12, "0").replace(/^.{8}/, "$&-");
  const heir = codexSession(place, { id: `${id}-7b53-b1c4-d6bf07474c8f` });
  expect((await heir.said("SessionStart", { source: "clear" })).includes(HANDOFF)).toBe(isRestored);
});
