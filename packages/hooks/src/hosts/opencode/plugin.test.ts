import { readFileSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { machine } from "../claude-code/fixtures/session.ts";
import { opencodeSession } from "./fixtures/server.ts";
import { limitOf } from "./limit.ts";

const HANDOFF = "# Handoff\n\nThe cart total is done and tested.\n\n## Next action\n\nAdd the discount.\n";
const fileIn = (texts) => /save it to (.+\.md)$/m.exec(texts.join("\n"))[1];

test.each([
  [{ context: 200_000, output: 64_000 }, {}, {}, 168_000],
  [{ context: 200_000, output: 8000 }, {}, {}, 192_000],
  [{ context: 200_000, output: 0 }, {}, {}, 168_000],
  [{ context: 200_000, output: 64_000 }, {}, { OPENCODE_EXPERIMENTAL_OUTPUT_TOKEN_MAX: "50000" }, 150_000],
  [{ context: 400_000, input: 272_000, output: 128_000 }, {}, {}, 252_000],
  [{ context: 400_000, input: 272_000, output: 128_000 }, { reserved: 72_000 }, {}, 200_000],
  [{ context: 400_000, input: 272_000, output: 128_000 }, { auto: false }, {}, 272_000],
])("the limit of %j with %j and %j is %i", (sizes, compaction, env, tokens) => {
  const atLimit = compaction.auto === false ? "refuses" : "compacts";
  expect(limitOf(sizes, { compaction }, env)).toMatchObject({ tokens, atLimit, source: "host" });
});

test("the limit of a model with no known window is only assumed", () => {
  expect(limitOf({ context: 0, output: 0 }, {}, {}).source).toBe("assumed");
});

test("the user is told how to give an unknown model's window", async () => {
  const session = await opencodeSession(machine(), { limit: { context: 0, output: 0 } });
  await session.prompt("Add coupons.");
  await session.step(9000);
  expect((await session.step(145_000)).at(-1)).toContain("assumed");
  expect(
    session.toasts.filter((text) => /is not known.*opencode\.json, or "window"/.test(text)),
  ).toHaveLength(1);
});

test.each([
  { context: 0, window: "100000", quiet: 40_000, due: 73_000 },
  { context: 0, window: "400000", quiet: 170_000, due: 290_000 },
  { context: 200_000, window: "100000", quiet: 40_000, due: 73_000 },
  { context: 200_000, window: "400000", quiet: 90_000, due: 145_000 },
])("with the host's window at $context and ours at $window, a handoff is due at $due", async (row) => {
  const place = machine({ CONTEXT_GUARDIAN_WINDOW: row.window });
  const session = await opencodeSession(place, { limit: { context: row.context, output: 64_000 } });
  await session.prompt("Add coupons.");
  expect(await session.step(row.quiet)).toEqual(["Add coupons."]);
  expect((await session.step(row.due)).at(-1)).toContain("save it to");
  expect(session.toasts.join()).not.toContain("assumed");
});

test("a session that has moved to the temporary folder may write there, and keeps its rotation there", async () => {
  const place = machine({ CONTEXT_GUARDIAN_AFTER_HANDOFF: "rotate" });
  const session = await opencodeSession(place);
  await session.prompt("Add coupons.");
  await session.step(9000);
  rmSync(place.state, { recursive: true });
  place.write(place.state, "a file");
  await session.step(10_000);
  await session.prompt("Go on.");
  const handoff = fileIn(await session.step(145_000));
  expect(session.info.permission).toContainEqual(
    expect.objectContaining({ pattern: `${dirname(handoff)}/*` }),
  );

  place.write(handoff, HANDOFF);
  expect(await session.step(146_000, "write")).toEqual([expect.stringContaining("Add the discount")]);
  expect(JSON.parse(readFileSync(join(dirname(handoff), "notes.json"), "utf8")).rotations).toHaveLength(1);
  expect(session.toasts.filter((text) => text.includes("cannot be written"))).toHaveLength(1);
});

test("with no folder to write to, the user is told just that, and the prompts are still restored", async () => {
  const place = machine();
  place.env.TMPDIR = place.write(place.state, "a file");
  const session = await opencodeSession(place);
  await session.prompt("Add coupons.");
  expect(await session.step(145_000)).toEqual(["Add coupons."]);
  await session.reply("Added.");
  expect([...new Set(session.toasts)]).toEqual([expect.stringContaining("will not be reminded")]);

  await session.add({ role: "user" }, [{ type: "compaction" }]);
  await session.add({ role: "assistant", summary: true }, [{ type: "text", text: "Summary." }]);
  expect((await session.request()).at(-1)).toContain("Add coupons.");
});

test("an undo takes a prompt back, and a redo brings it back", async () => {
  const session = await opencodeSession(machine());
  await session.prompt("Add coupons.");
  await session.reply("Added.");
  const mistake = await session.prompt("Drop the users table.");
  await session.step(2000, "bash", { output: "dropped 41 rows" });
  await session.reply("Gone.");

  session.info.revert = { messageID: mistake };
  expect(await session.recall("")).toMatch(/^(?![\s\S]*users table)[\s\S]*Add coupons/);
  session.info.revert = undefined;
  expect(await session.recall("")).toContain("users table");
  expect(await session.recall("rows")).toContain("dropped 41 rows");

  await session.keepOnly(0);
  await session.prompt("Start again.");
  expect(await session.recall("")).toMatch(/^(?![\s\S]*(users table|coupons))[\s\S]*Start again/);
});

test("undoing the turn that rotated brings the old context back, without the record or the handoff", async () => {
  const place = machine({ CONTEXT_GUARDIAN_AFTER_HANDOFF: "rotate" });
  const session = await opencodeSession(place);
  await session.prompt("Add coupons.");
  await session.reply("Added.");
  await session.prompt("Now the tax.");
  await session.step(9000);
  place.write(fileIn(await session.step(145_000)), HANDOFF);
  expect(await session.step(146_000, "write")).toEqual([expect.stringContaining("Add the discount")]);
  await session.reply("Done.");

  await session.keepOnly(2);
  await session.prompt("Leave the tax.");
  expect(await session.request()).toEqual(["Add coupons.", "Added.", "Leave the tax."]);
  expect(await session.recall("discount")).not.toContain("cart total");
});

test("the notes keep one record, and none of the user's words from an earlier context", async () => {
  const session = await opencodeSession(machine());
  await session.prompt("Add coupons.");
  const pin = { command: "pin", sessionID: session.sessionID, arguments: "Never on a Friday" };
  await session.hooks["command.execute.before"](pin, { parts: [] });
  const notes = join(dirname(fileIn(await session.step(145_000))), "notes.json");
  for (let i = 0; i < 3; i++) {
    await session.add({ role: "user" }, [{ type: "compaction" }]);
    await session.add({ role: "assistant", summary: true }, [{ type: "text", text: "Summary." }]);
    await session.request();
  }
  expect(readFileSync(notes, "utf8").match(/Never on a Friday|Add coupons/g)).toHaveLength(2);
});

test("if opencode cannot list the messages, the user is told, and what is stored is restored", async () => {
  const place = machine({ PATH: "" });
  const session = await opencodeSession(place);
  await session.prompt("Add coupons.");
  await session.reply("Added.");
  await session.prompt("Go on.");
  await session.step(9000);
  session.client.session.messages = async () => ({ error: "out of order" });
  place.write(fileIn(await session.step(145_000)), HANDOFF);
  await session.step(146_000, "write");
  await session.add({ role: "user" }, [{ type: "compaction" }]);
  await session.add({ role: "assistant", summary: true }, [{ type: "text", text: "Summary." }]);
  expect((await session.request()).at(-1)).toMatch(/Add coupons.*Add the discount.*could not be read/s);
  expect(session.toasts.join()).toContain("out of order");
});

test("answers to a question and the reason for a refusal are the user's words", async () => {
  const session = await opencodeSession(machine());
  await session.prompt("Add payments.");
  const input = { questions: [{ question: "Which provider?" }] };
  await session.step(2000, "question", { input, metadata: { answers: [["Adyen"]] } });
  const error =
    "The user rejected permission to use this specific tool call with the following feedback: not on main";
  await session.step(3000, "bash", { status: "error", error });
  const outline = await session.recall("");
  for (const text of ['(Answering "Which provider?") Adyen', "not on main"]) expect(outline).toContain(text);
});

test("a small model gets a record in proportion", async () => {
  const session = await opencodeSession(machine(), { limit: { context: 32_000, output: 4000 } });
  await session.prompt("A long specification. ".repeat(3000));
  await session.step(20_000);
  await session.add({ role: "user" }, [{ type: "compaction" }]);
  await session.add({ role: "assistant", summary: true }, [{ type: "text", text: "Summary." }]);
  const record = (await session.request()).at(-1);
  expect(record).toContain("A long specification.");
  expect(record.length).toBeLessThanOrEqual(10_000);
});

test("a failure leaves the request as it was, and the user is told once", async () => {
  const place = machine();
  const session = await opencodeSession(place);
  session.client.config.providers = async () => ({ error: "out of order" });
  await session.prompt("Add coupons.");
  for (const tokens of [145_000, 146_000]) expect(await session.step(tokens)).toEqual(["Add coupons."]);
  expect(session.toasts).toEqual([expect.stringMatching(/may not be guarded.*out of order/)]);
  expect(place.errors()).toContain("out of order");
});

test("the user is told when opencode stops calling an experimental hook", async () => {
  const { hooks, sessionID, toasts, prompt } = await opencodeSession(machine());
  await prompt("Add coupons.");
  await hooks["chat.params"]({ sessionID, agent: "title" });
  expect(toasts).toEqual([]);
  await hooks["chat.params"]({ sessionID, agent: "build" });
  await hooks.event({ event: { type: "session.compacted", properties: { sessionID } } });
  expect(toasts).toEqual(
    ["messages.transform", "session.compacting"].map((hook) => expect.stringContaining(hook)),
  );
});

test("a command of the user's own keeps its name", async () => {
  const config = { command: { handoff: { template: "Mine." } } };
  const { hooks, sessionID } = await opencodeSession(machine(), { config });
  const run = async (command) => {
    const parts = [{ type: "text", text: "Mine." }];
    await hooks["command.execute.before"]({ command, sessionID, arguments: "" }, { parts });
    return parts[0].text;
  };
  expect(await run("handoff")).toBe("Mine.");
  expect(await run("guardian-handoff")).toContain("Please save the handoff to");
});
