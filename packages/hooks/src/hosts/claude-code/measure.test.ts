import { join } from "node:path";
import { digestOf } from "@context-guardian/core/internal";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { findContext } from "../../commands/find-context.ts";
import { statusOf } from "../../commands/status.ts";
import { nodeSystem } from "../../state/node-system.ts";
import { HOSTS } from "../index.ts";
import { boundary, lines, prompt, response, result, use } from "./fixtures/rows.ts";
import { machine } from "./fixtures/session.ts";

async function statusOfText(text, { write, env, project } = machine()) {
  return statusOf(await findContext(nodeSystem(env), HOSTS, project, { transcript: write("t.jsonl", text) }));
}
const read = (...rows) => statusOfText(lines([prompt("Go."), ...rows]));

describe("the count", () => {
  test("is that of one response, however many rows it has", async () => {
    expect((await read(response(20_000), response(30_000, [use(), use()]))).used).toBe(30_000);
  });

  test.each([
    ["a sidechain", response(9000, [], {}, { isSidechain: true })],
    ["a synthetic row", response(9000, [], { model: "<synthetic>" })],
    ["an error", response(9000, [], {}, { isApiErrorMessage: true })],
    ["zeros", response(0)],
    ["usage nested in progress", { type: "progress", data: { message: response(9000)[0] } }],
    ["a torn row", JSON.stringify(response(9000)[0]).slice(0, -40)],
    ["NUL bytes", "\0".repeat(5000)],
    ["a result of several MB", result(use("Read", {}, "x".repeat(5e6)))],
  ])("is not misled by %s", async (_, rows) => {
    expect((await read(response(30_000), rows)).used).toBe(30_000);
  });

  test("is the last iteration's, not their sum", async () => {
    const iterations = [400_000, 494_590].map((input_tokens) => ({ type: "message", input_tokens }));
    const usage = {
      input_tokens: 894_590,
      iterations: [...iterations, { type: "advisor_message", input_tokens: 7 }],
    };
    expect((await read(response(1, [], { usage }))).used).toBe(494_590);
  });

  test("is unknown after a compaction, never zero or the old figure", async () => {
    expect(await read(response(160_000), boundary())).toMatchObject({
      used: null,
      percent: null,
      state: "normal",
    });
  });

  test("is the same with a BOM, CRLF and blank lines", async () => {
    expect(
      (await statusOfText(`\ufeff${lines([response(30_000)[0]])}\n`.replaceAll("\n", "\r\n"))).used,
    ).toBe(30_000);
  });

  test("survives any damage to the transcript", async () => {
    const place = machine();
    const call = use("TodoWrite", { todos: [{ content: "a", status: "pending" }] });
    const rows = [prompt("Go."), ...response(9000, [call]), result(call), boundary()];
    const key = fc.constantFrom(
      "message",
      "type",
      "timestamp",
      "attachment",
      "toolUseResult",
      "compactMetadata",
      "origin",
    );
    const damaged = fc.oneof(
      fc
        .tuple(fc.constantFrom(...rows), key, fc.jsonValue())
        .map(([row, name, value]) => ({ ...row, [name]: value })),
      fc.tuple(fc.constantFrom(...rows), fc.nat(300)).map(([row, cut]) => JSON.stringify(row).slice(0, cut)),
      fc.jsonValue().map((value) => JSON.stringify(value)),
    );
    const property = fc.asyncProperty(fc.array(damaged, { maxLength: 12 }), async (junk) => {
      expect((await statusOfText(lines([junk, response(30_000)]), place)).used).toBe(30_000);
    });
    await fc.assert(property, { seed: 11, numRuns: 200 });
  });
});

describe("pending tokens", () => {
  test("are the output and the results since, counted once whether or not the transcript has them", async () => {
    const session = machine().session();
    const uses = [use("Read", {}, "x".repeat(28_500)), use("Read", {}, "x".repeat(28_500))];
    const [text, first, second] = response(20_000, uses);
    session.append(
      response(9000),
      result(use("Read", {}, "x".repeat(99_000))),
      text,
      first,
      result(uses[0]),
      second,
    );
    await session.hook("PostToolBatch", { tool_calls: uses });
    expect((await session.status()).pending).toBe(20_010);
  });

  test("leave out the copy of the file that a PostToolUse of Edit carries", async () => {
    const session = machine().session();
    const edit = use("Edit", { file_path: "a.ts" }, { originalFile: "x".repeat(900_000) });
    session.append(response(20_000, [edit]));
    expect(await session.said("PostToolUse", edit)).toBe("");
  });

  test("near a threshold, a transcript that is behind is waited for", async () => {
    const session = machine().session();
    await session.step(120_000);
    const late = use();
    setTimeout(() => session.append(response(145_000, [late])), 40);
    expect(await session.said("PostToolBatch", { tool_calls: [late] })).toContain("A handoff is due");
  });
});

describe("the limit", () => {
  const OPUS = { model: "claude-opus-5-6", window: 1_000_000 };
  const limitAfter = async (session, used = 20_000) => {
    await session.step(used);
    const { limit, sources } = await session.status();
    return [limit, sources.limit];
  };

  test.each([
    [{}, {}, 167_000],
    [OPUS, {}, 367_000],
    [{ ...OPUS, window: null }, {}, 367_000],
    [{ ...OPUS, window: null }, { CLAUDE_CODE_DISABLE_1M_CONTEXT: "1" }, 167_000],
    [OPUS, { CLAUDE_CODE_AUTO_COMPACT_WINDOW: "300000" }, 267_000],
    [OPUS, { CLAUDE_CODE_AUTO_COMPACT_WINDOW: "5000" }, 67_000],
    [{}, { CLAUDE_CODE_AUTO_COMPACT_WINDOW: "300000" }, 167_000],
    [{}, { CLAUDE_AUTOCOMPACT_PCT_OVERRIDE: "50" }, 90_000],
    [OPUS, { CLAUDE_AUTOCOMPACT_PCT_OVERRIDE: "50" }, 490_000],
    [{}, { CLAUDE_CODE_MAX_OUTPUT_TOKENS: "8000" }, 179_000],
    [{ model: "glm-9", window: null }, { CLAUDE_CODE_MAX_CONTEXT_TOKENS: "128000" }, 95_000],
    [{}, { DISABLE_AUTO_COMPACT: "1" }, 177_000],
    [OPUS, { DISABLE_AUTO_COMPACT: "1" }, 977_000],
    [{ model: "claude-sonnet-4-6[1m]", window: 1_000_000 }, {}, 967_000],
    [{ model: "team-default[1m]", window: 1_000_000 }, {}, 967_000],
    [{ model: "claude-haiku-5-5", window: null }, {}, 367_000],
    [{ model: "claude-fable-5-2", window: 1_000_000 }, {}, 367_000],
  ])("for %j with %j is %i", async (options, env, limit) => {
    expect(await limitAfter(machine(env).session(options))).toEqual([limit, "predicted"]);
  });

  test.each([
    ["2.1.20", "claude-sonnet-4-6", 155_000],
    ["2.1.326", "claude-opus-5-6", 967_000],
  ])("on %s for %s is %i", async (version, model, limit) => {
    expect((await read(response(9000, [], { model }, { version }))).limit).toBe(limit);
  });

  test("follows the host's settings, the project's over the user's", async () => {
    const place = machine();
    place.write(join(place.home, ".claude/settings.json"), '\ufeff{"autoCompactWindow":300000}');
    expect(await limitAfter(place.session(OPUS))).toEqual([267_000, "predicted"]);
    place.write(".claude/settings.local.json", { autoCompactEnabled: false });
    const session = place.session(OPUS);
    expect(await session.step(900_000)).toMatch(/the host refuses.*print the continuation prompt/s);
  });

  const saved = (key, autoCompactWindow) => ({ modelSettings: { [key]: { autoCompactWindow } } });
  test.each([
    [saved("claude-opus-5-6", 200_000), {}, 167_000],
    [saved("us.anthropic.claude-opus-5-6-v1:0", 200_000), {}, 167_000],
    [saved("claude-opus-5-6[1m]", 200_000), {}, 167_000],
    [saved("opus", 200_000), {}, 167_000],
    [saved("claude-opus-5", 200_000), {}, 367_000],
    [saved("claude-opus-5-6", "200k"), {}, 367_000],
    [{ ...saved("claude-opus-5-6", "auto"), autoCompactWindow: 300_000 }, {}, 367_000],
    [saved("claude-opus-5-6", 200_000), { autoCompactWindow: 300_000 }, 267_000],
  ])("with the user's settings %j and the project's %j is %i", async (user, project, limit) => {
    const place = machine();
    place.write(join(place.home, ".claude/settings.json"), user);
    place.write(".claude/settings.json", project);
    expect(await limitAfter(place.session(OPUS))).toEqual([limit, "predicted"]);
  });

  test("follows managed drop-in files, the last by name winning", async () => {
    const place = machine();
    const dropIns = { "20-b": 200_000, "10-a": 300_000, ".hidden": 150_000 };
    for (const [name, autoCompactWindow] of Object.entries(dropIns))
      place.write(join(place.root, `etc/claude-code/managed-settings.d/${name}.json`), { autoCompactWindow });
    const session = place.session(OPUS);
    for (const [name, operation] of Object.entries(session.system)) {
      if (["stat", "read", "list"].includes(name))
        session.system[name] = (path) => operation(path.replace(/^\/etc/, `${place.root}/etc`));
    }
    expect(await session.step(145_000)).toContain("A handoff is due");
  });

  test("under an alias is learned though the transcript has another name, and outlasts an update", async () => {
    const place = machine();
    const alias = { model: "my-claude-proxy", window: 1_000_000 };
    const first = place.session(alias);
    await first.step(20_000);
    first.append(response(120_000, [], { model: "claude-sonnet-4-6" }, { version: "2.1.340" }));
    await first.compact();
    expect(await limitAfter(place.session(alias))).toEqual([120_010, "learned"]);
  });

  test("that 0.1 learned for an alias still holds", async () => {
    const place = machine();
    const key = digestOf(JSON.stringify(["team-default", "2.1.358", 1_000_000, 967_000]));
    place.write(join(place.state, `limits/${key}.json`), { version: 1, tokens: 195_000 });
    const session = place.session({ model: "team-default", window: 1_000_000 });
    expect(await limitAfter(session)).toEqual([195_000, "learned"]);
  });

  test("of an unknown model that turns out large is the compaction window that the user set", async () => {
    const place = machine({ CLAUDE_CODE_AUTO_COMPACT_WINDOW: "300000" });
    const session = place.session({ model: "team-default", window: 1_000_000 });
    expect(await limitAfter(session)).toEqual([167_000, "assumed"]);
    expect(await limitAfter(session, 215_000)).toEqual([267_000, "revised"]);
  });

  test("follows the switch in /config", async () => {
    const place = machine();
    place.write(join(place.home, ".claude.json"), { autoCompactEnabled: false });
    const session = place.session();
    await session.start();
    expect(await limitAfter(session)).toEqual([177_000, "predicted"]);
  });

  test("is twice the first response of a large context", async () => {
    const session = machine().session(OPUS);
    await session.type("Read all of this.");
    expect(await limitAfter(session, 250_000)).toEqual([500_000, "predicted"]);
  });

  test("for a model never seen is said to be assumed, and is revised only by use well past it", async () => {
    const session = machine().session({ model: "glm-9", window: null });
    expect(await limitAfter(session, 175_000)).toEqual([167_000, "assumed"]);
    expect(await limitAfter(session, 294_000)).toEqual([967_000, "revised"]);
    expect(await session.status()).toMatchObject({ state: "normal", window: 1_000_000 });
    await session.compact("manual");
    expect(await limitAfter(session)).toEqual([967_000, "revised"]);
  });

  test("is learned from an early auto-compaction, for that model alone, until use passes it", async () => {
    const place = machine();
    const first = place.session(OPUS);
    await first.step(217_500);
    await first.compact();
    const second = place.session(OPUS);
    expect(await limitAfter(second)).toEqual([217_511, "learned"]);
    expect(await limitAfter(place.session())).toEqual([167_000, "predicted"]);
    expect(await limitAfter(second, 240_000)).toEqual([367_000, "predicted"]);
  });

  test.each([
    ["manual", 100_000],
    ["auto", 174_000],
  ])("learns nothing from a %s compaction at %i", async (trigger, used) => {
    const session = machine().session();
    await session.step(used);
    await session.compact(trigger);
    expect(await limitAfter(session)).toEqual([167_000, "predicted"]);
  });

  test("in the user's config wins; a project's can only lower it", async () => {
    expect(await limitAfter(machine({ CONTEXT_GUARDIAN_LIMIT: "500000" }).session())).toEqual([
      500_000,
      "config",
    ]);
    const place = machine();
    place.write(".context-guardian.json", { limit: 9e6, window: 9e6 });
    expect(await limitAfter(place.session())).toEqual([167_000, "predicted"]);
    place.write(".context-guardian.json", { limit: 90_000 });
    expect(await limitAfter(place.session())).toEqual([90_000, "config"]);
  });
});
