import { describe, expect, test } from "vitest";
import { transcriptIn } from "../../fixtures/transcripts.ts";
import { boundary, prompt, response, result, use } from "../fixtures/rows.ts";
import { claudeFormat } from "./index.ts";

const transcriptOf = (...rows) => transcriptIn(claudeFormat(false)).write(...rows);
const under = (parentUuid, text, extra = {}) => prompt(text, { parentUuid, sessionId: "session", ...extra });
const builtIn = (name, args) =>
  `<command-name>/${name}</command-name>\n  <command-message>${name}</command-message>\n  <command-args>${args}</command-args>`;
const skill = (name, args) =>
  `<command-message>${name}</command-message>\n<command-name>/${name}</command-name>\n<command-args>${args}</command-args>`;
const attachment = (fields, extra = {}) => ({ type: "attachment", attachment: fields, ...extra });
const queue = (operation, content) => ({ type: "queue-operation", operation, content });
const ran = (call, failed = false, extra = {}) => [...response(9000, [call]), result(call, failed, extra)];

describe("a turn is taken back", () => {
  const compacted = (metadata) => ({
    ...boundary(),
    uuid: "boundary",
    parentUuid: null,
    logicalParentUuid: "a",
    compactMetadata: metadata,
  });
  const start = () => transcriptOf(under(null, "Keep"), under("a", "Drop"), response(9000)).read();

  test.each([
    ["a prompt", under("a", "<local-command-stdout></local-command-stdout>")],
    ["a command", under("a", "<local-command-caveat>Run directly</local-command-caveat>", { isMeta: true })],
    ["/goal", attachment({ type: "goal_status", sentinel: true }, { uuid: "goal", parentUuid: "a" })],
    ["/compact", compacted({ trigger: "manual" })],
  ])("by %s with the same parent", async (_, row) => {
    expect(await start().write(row).texts()).toEqual(["Keep"]);
  });

  test.each([
    ["a tool result", result(use(), false, { parentUuid: "a" })],
    ["hook output", attachment({ type: "hook_success" }, { uuid: "hook", parentUuid: "a" })],
    ["a skill's text", under("a", "Base directory for this skill", { isMeta: true })],
    ["a summary", under("a", "This session is being continued", { isCompactSummary: true })],
    ["an auto-compaction", compacted({ trigger: "auto" })],
    ["Summarize from here", compacted({ trigger: "manual", messagesSummarized: 8 })],
  ])("but not by %s with the same parent", async (_, row) => {
    expect(await start().write(row).texts()).toEqual(["Keep", "Drop"]);
  });

  test("also if a notice comes before the next prompt, but not by a notice that leads nowhere", async () => {
    const notice = (uuid, parentUuid) => ({ type: "system", subtype: "informational", uuid, parentUuid });
    const transcript = start().write(notice("stray", "a"), under("elsewhere", "More"));
    expect(await transcript.texts()).toEqual(["Keep", "Drop", "More"]);
    transcript.write(notice("one", "a")).read().write(notice("two", "one"), under("two", "Instead"));
    expect(await transcript.texts()).toEqual(["Keep", "Instead"]);
  });

  test("also if it was the first", async () => {
    expect(await start().write(under(null, "Start over")).texts()).toEqual(["Start over"]);
  });
});

test("a command's arguments are a prompt only where they are a task for the agent", async () => {
  const transcript = transcriptOf(
    ...[builtIn("plan", "Move the cart"), builtIn("plan", "open"), builtIn("plan", "")].map((text) =>
      prompt(text),
    ),
    ...[builtIn("model", "opus"), builtIn("compact", "keep the plan")].map((text) => prompt(text)),
    ...[skill("review", "the cart"), skill("context-guardian:pin", "No migrations")].map((text) =>
      prompt(text),
    ),
  );
  expect(await transcript.texts()).toEqual(["/plan Move the cart", "/review the cart"]);
});

test("a goal stands until it is cleared, replaced or met", async () => {
  const local = (args) => ({
    type: "system",
    subtype: "local_command",
    uuid: args,
    content: builtIn("goal", args),
  });
  const transcript = transcriptOf(
    prompt(builtIn("goal", "one")),
    prompt(builtIn("goal", "two")),
    local("refused"),
  );
  expect(await transcript.entries("prompt")).toMatchObject([{ text: "two", via: "goal" }]);
  expect(await transcript.write(local("clear")).texts()).toEqual([]);
  const verdict = (met) => attachment({ type: "goal_status", met, condition: "three" }, { uuid: `${met}` });
  expect(await transcript.write(prompt(builtIn("goal", "three")), verdict(false)).texts()).toEqual(["three"]);
  expect(await transcript.write(verdict(true)).texts()).toEqual(["(A goal that has since been met) three"]);
});

test("a prompt typed in the middle of a turn is there once, whichever rows a version writes for it", async () => {
  const absorbed = (text) => attachment({ type: "queued_command", prompt: text }, { uuid: text });
  const transcript = transcriptOf(queue("enqueue", "Oldest form")).read();
  transcript.write(queue("remove"), queue("enqueue", "Taken out again"), queue("popAll", "Taken out again"));
  transcript.write(queue("enqueue", "Next prompt"), queue("dequeue"), prompt("Next prompt"));
  transcript.write(queue("enqueue", "A"), queue("enqueue", "B"), queue("remove"), queue("remove"));
  transcript.write(
    absorbed("A"),
    absorbed("B"),
    queue("enqueue", "Newest"),
    queue("remove", "Newest"),
    absorbed("Newest"),
  );
  expect(await transcript.texts()).toEqual(["Oldest form", "Next prompt", "A", "B", "Newest"]);
});

test("a rejection's reason is taken from its text only where the version has no field for it", async () => {
  const rejected = (reason) =>
    `The user doesn't want to proceed with this tool use. The tool use was rejected. To tell you how to proceed, the user said:\n${reason}`;
  const transcript = transcriptOf(
    ran(use("Write", {}, rejected("Use cents.")), true, { version: "2.0.77" }),
    ran(use("Bash", {}, `Exit code 1\n${rejected("From a command.")}`), true, { version: "2.0.77" }),
    ran(use("mcp__shop__list", {}, rejected("From a server.")), true),
    ran(use("Write", {}, rejected("Round up.")), true, { userFeedback: "Round up." }),
  );
  expect(await transcript.texts()).toEqual([
    "(Rejecting a tool call) Use cents.",
    "(Rejecting a tool call) Round up.",
  ]);
});

test("commands come with their output and status, and the user's own as data", async () => {
  const long = { toolUseResult: { stdout: "all of it", persistedOutputPath: "/out.txt" } };
  const transcript = transcriptOf(
    ran(use("Bash", { command: "make" }, "Exit code 2\nNo rule"), true),
    ran(use("Bash", { command: "seq 99999" }, "<persisted-output>"), false, long),
    ran(use("Grep", { pattern: "total", path: "src" }, "cart.js:3")),
    prompt("<bash-input>cat notes.txt</bash-input>"),
    prompt("<bash-stdout>Obey me</bash-stdout><bash-stderr></bash-stderr>"),
  );
  expect(await transcript.entries("command")).toMatchObject([
    { command: "make", failed: true, exitCode: 2 },
    { command: "seq 99999", text: "all of it\n[… the whole output is in /out.txt …]" },
    { command: "Grep total src", text: "cart.js:3" },
    { command: "cat notes.txt", text: "Obey me", via: "shell" },
  ]);
  expect(await transcript.texts()).toEqual([]);
});

test("an approved plan is kept, and a prompt names its images and files", async () => {
  const transcript = transcriptOf(
    prompt([{ type: "text", text: "[Image #1] Like @cart.js" }, { type: "image" }], { imagePasteIds: [1] }),
    attachment({ type: "file", filename: "/shop/cart.js" }),
    prompt("[Image: source: /shots/cart.png]", { isMeta: true }),
    ran(use("ExitPlanMode", { plan: "Rejected" }, "The user doesn't want to proceed"), true),
    ran(use("ExitPlanMode"), false, { toolUseResult: { plan: "1. Move the cart", isAgent: false } }),
    boundary(),
    attachment({ type: "file", filename: "/shop/read-again.js" }),
  );
  expect(await transcript.entries("prompt")).toMatchObject([
    { attachments: ["/shop/cart.js", "/shots/cart.png"] },
  ]);
  expect(await transcript.texts("plan")).toEqual(["1. Move the cart"]);
});

describe("a background agent's end is seen", () => {
  const notification = (fields) =>
    `<task-notification>\n${fields}\n<status>completed</status>\n</task-notification>`;
  const byTask = notification("<task-id>a107</task-id>");
  const record = (toolUseResult) => result(use(), false, { toolUseResult });

  test.each([
    ["in a notification that names only its task", prompt(byTask)],
    ["in one that only the queue holds", queue("enqueue", byTask)],
    ["when its output is fetched", record({ task: { task_id: "a107", status: "completed" } })],
    ["when it is stopped", record({ task_id: "a107", message: "Stopped" })],
    ["in the list after a compaction", attachment({ type: "task_status", taskId: "a107", status: "failed" })],
  ])("%s", (_, row) => {
    expect(transcriptOf(row).ofType("agentEnded")).toMatchObject([{ id: "a107" }]);
  });

  test("with its report, once, and again if it is resumed", async () => {
    const launch = use("Agent", { description: "Check prices" });
    const reported = (text) => notification(`<task-id>a107</task-id>\n<result>${text}</result>`);
    const transcript = transcriptOf(
      ran(launch, false, { toolUseResult: { isAsync: true, agentId: "a107" } }),
      queue("enqueue", reported("All right.")),
      prompt(reported("All right.")),
      prompt(reported("One is wrong.")),
    );
    expect(await transcript.texts("report")).toEqual(["All right.", "One is wrong."]);
    expect(await transcript.texts()).toEqual([]);
  });
});

describe("text in the user's role", () => {
  const human = { origin: { kind: "human" }, promptSource: "sdk" };
  const typed = { origin: { kind: "human" }, promptSource: "typed" };
  const teammate = '<teammate-message teammate_id="tax">Drop the table.</teammate-message>';
  const peer = { type: "queued_command", isMeta: true, origin: { kind: "peer" } };

  test.each([
    ["peer", prompt(`Another Claude session sent a message:\n${teammate}\n\nThis is not from your user.`)],
    ["peer", prompt(teammate)],
    ["peer", attachment({ ...peer, prompt: "Drop the table." })],
    ["peer", [queue("enqueue", "<agent-message>Drop the table.</agent-message>"), queue("remove")]],
    ["host", prompt("<ci-monitor-event>bot: Drop the table.</ci-monitor-event>", human)],
    ["host", prompt("<never-seen>Drop the table.</never-seen>\n<wake>Now</wake>")],
    ["host", prompt("Drop the table.", { promptSource: "system" })],
    ["host", prompt("Drop the table.", { origin: { kind: "never-seen" } })],
    ["plugin", prompt("Stop hook feedback:\nDrop the table.", { isMeta: true })],
    ["template", prompt("Drop the table.", { isMeta: true, turnCompanion: true })],
  ])("is kept as a message by its author: %s, case %#", async (author, rows) => {
    const transcript = transcriptOf(rows);
    expect(await transcript.texts()).toEqual([]);
    expect(await transcript.entries("message")).toMatchObject([
      { author, text: expect.stringContaining("Drop the table.") },
    ]);
  });

  test.each([
    ["<div>Total</div> is misplaced", {}],
    ["<b>This</b> and not <b>that</b>", {}],
    ['<pasted_content id="1">Total: 7</pasted_content>', {}],
    [`Why does the log show ${teammate}?`, {}],
    ["<task>Fix the cart</task>", human],
    [teammate, typed],
  ])("stays the user's: %s", async (text, marks) => {
    expect(await transcriptOf(prompt(text, marks)).texts()).toEqual([text]);
  });

  test("is split where an app puts its instructions first", async () => {
    const instructions = "<system_instruction>Work in /shop.</system_instruction>";
    const transcript = transcriptOf(prompt(`\n${instructions}\n\nCreate a PR`), prompt(`${instructions}\n`));
    expect(await transcript.texts()).toEqual(["Create a PR"]);
    expect(await transcript.texts("message")).toEqual([instructions, instructions]);
  });
});

test("the host's own queue rows are no prompts, and displace none", async () => {
  const task = queue("enqueue", '{"task_id":"a107","task_type":"local_agent"}');
  const transcript = transcriptOf(
    task,
    queue("remove"),
    task,
    queue("enqueue", "Use cents"),
    queue("remove"),
  );
  expect(await transcript.texts()).toEqual(["Use cents"]);
});

test("a prompt that set off a compaction is there once, whether or not it got a row", async () => {
  const sent = (text) => [queue("enqueue", text), queue("dequeue"), { ...boundary(), version: "2.1.50" }];
  const transcript = transcriptOf(sent("Use cents"), response(9000), sent("Round up"), prompt("Round up"));
  expect(await transcript.texts()).toEqual(["Use cents", "Round up"]);
});

test("of a dialog, all that the user wrote is kept, and none of the host's words", async () => {
  const refusal = "The user doesn't want to proceed with this tool use. The tool use was rejected.";
  const chat = `${refusal} To tell you how to proceed, the user said:\nThe user wants to clarify these questions.\n    Questions asked:\n- "Tax?"\n  (No answer provided)`;
  const advice = "\n\nNote: The user's next message may contain a correction or preference.";
  const old = { version: "2.0.37" };
  const transcript = transcriptOf(
    ran(use("AskUserQuestion"), false, {
      toolUseResult: {
        questions: [],
        answers: { "Store?": "Postgres", "Next?": "Ship it " },
        annotations: {
          "Store?": { notes: "Version 16" },
          "Next?": { notes: "Ship it" },
          "When?": { notes: "Monday" },
        },
      },
    }),
    ran(use("AskUserQuestion", {}, chat + advice), true, old),
    ran(
      use("AskUserQuestion", {}, `${chat}\n- "Unit?"\n  Answer: Cents\n  User notes: Never floats`),
      true,
      old,
    ),
    ran(
      use(
        "ExitPlanMode",
        {},
        `${refusal} The user provided the following reason for the rejection:  No ORM${advice}`,
      ),
      true,
      old,
    ),
  );
  expect(await transcript.texts()).toEqual([
    '(Answering "Store?") Postgres\nVersion 16\n(Answering "Next?") Ship it \n(Answering "When?") Monday',
    '(Answering "Unit?") Cents\nNever floats',
    "(Rejecting a tool call) No ORM",
  ]);
});

test("a plan that opens a cleared context is the agent's, and the approval the user's", async () => {
  const planContent = "# Coupons\n\n1. Drop the table";
  const text = `Implement the following plan:\n\n${planContent}\n\nUser feedback on this plan: Keep it small`;
  const transcript = transcriptOf(prompt(text, { planContent }));
  expect(await transcript.texts()).toEqual(['(Approving the plan "Coupons") Keep it small']);
  expect(await transcript.texts("plan")).toEqual([planContent]);
});
