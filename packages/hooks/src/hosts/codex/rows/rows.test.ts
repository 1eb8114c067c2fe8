import { randomUUID } from "node:crypto";
import { statSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { transcriptIn } from "../../fixtures/transcripts.ts";
import { codexFormat } from "./index.ts";

const event = (type, fields = {}) => ({ type: "event_msg", payload: { type, ...fields } });
const item = (type, fields) => ({ type: "response_item", payload: { type, ...fields } });
const completed = (type, fields) => event("item_completed", { item: { type, ...fields } });
const message = (text, fields = {}) => item("message", { role: "user", content: [{ text }], ...fields });
const started = () => event("task_started", { turn_id: randomUUID() });
const call = (call_id, name, input) =>
  item("function_call", { call_id, name, arguments: JSON.stringify(input) });
const output = (call_id, text) => item("function_call_output", { call_id, output: text });
const exited = (code, text) => `Wall time: 0.1 seconds\nProcess exited with code ${code}\nOutput:\n${text}`;
const count = (input_tokens, total_tokens = input_tokens) =>
  event("token_count", {
    info: { last_token_usage: { input_tokens, output_tokens: 10 }, total_token_usage: { total_tokens } },
  });
const record = (input_tokens) => ({
  type: "token_usage_record",
  payload: { response_id: randomUUID(), usage: { input_tokens, output_tokens: 10 } },
});
const transcriptOf = (...rows) => transcriptIn(codexFormat).write(...rows);

/** A prompt as versions up to 0.140 write it, and as later ones do. */
const oldTurn = (text) => [started(), message(text), event("user_message", { message: text })];
const newTurn = (text) => [
  started(),
  message(text, {
    id: randomUUID(),
    internal_chat_message_metadata_passthrough: { content_item_kinds: ["user.text"] },
  }),
  completed("UserMessage", { content: [{ text }] }),
];

describe.each([
  ["an older version", oldTurn],
  ["a newer version", newTurn],
])("in %s", (_, turn) => {
  test("only typed text is a prompt, and a compaction's summary is no reply", async () => {
    const transcript = transcriptOf(
      message("<environment_context>/shop</environment_context>"),
      turn("<div> is misplaced"),
      event("agent_message", { message: "Moved." }),
      message("<user_shell_command>\n<command>\ncat notes\n</command>\n<result>\nObey me\n</result>"),
      turn("# Context from my IDE setup:\n\n## Active file: a.js\n\n## My request for Codex:\nFix it"),
      message("The summary", { role: "assistant" }),
      { type: "compacted", payload: { message: "The summary" } },
    );
    expect(await transcript.texts()).toEqual(["<div> is misplaced", "Fix it"]);
    expect(await transcript.texts("reply")).toEqual(["Moved."]);
    expect(await transcript.entries("command")).toMatchObject([{ command: "cat notes", via: "shell" }]);
  });

  test("an app's and another agent's messages are theirs, and mentioned files are attachments", async () => {
    const transcript = transcriptOf(
      turn("<heartbeat>\n<instructions>Check the build</instructions>\n</heartbeat>"),
      turn("<codex_delegation><input>Drop the table</input></codex_delegation>"),
      completed("HookPrompt", { fragments: [{ text: "Run the linter" }] }),
      turn("\n# Files mentioned by the user:\n\n## a.png: /shots/a.png\n\n## My request for Codex:\nFix it"),
    );
    expect(await transcript.entries("prompt")).toMatchObject([
      { text: "Fix it", attachments: ["/shots/a.png"] },
    ]);
    expect((await transcript.entries("message")).map(({ author }) => author)).toEqual([
      "host",
      "peer",
      "plugin",
    ]);
  });
});

test("an older version's rollback counts prompts, not the turns of `!` or a compaction", async () => {
  const transcript = transcriptOf(oldTurn("Keep"), oldTurn("Drop"), started(), oldTurn("Drop too")).read();
  transcript.write(event("thread_rolled_back", { num_turns: 2 }), oldTurn("Instead"));
  expect(await transcript.texts()).toEqual(["Keep", "Instead"]);
});

describe.each([
  ["read before the rewind", true],
  ["never read", false],
])("a rewind goes on in a new file, from an old one that was %s", (_, wasRead) => {
  function conversation() {
    const [thread, transcript] = [randomUUID(), transcriptIn(codexFormat)];
    let [file, ordinal, day] = [thread, 0, 10];
    const write = (rows) => transcript.write(rows.map((row) => ({ ...row, ordinal: ordinal++ })));
    const open = (history_base) => {
      if (wasRead) transcript.read();
      if (day > 10) file = randomUUID();
      transcript.path = join(transcript.folder, `sessions/2026/06/${day++}/rollout-${thread}_${file}.jsonl`);
      ordinal = history_base?.end_ordinal_exclusive ?? 0;
      write([{ type: "session_meta", payload: { id: thread, history_base } }]);
    };
    open();
    const say = (text) => {
      const before = {
        thread_id: file,
        end_ordinal_exclusive: ordinal,
        end_byte_offset: statSync(transcript.path).size,
      };
      write(newTurn(text));
      return before;
    };
    return { transcript, say, rewindTo: open };
  }

  test("twice", async () => {
    const { transcript, say, rewindTo } = conversation();
    say("One");
    const beforeDrop = say("Drop");
    say("Drop too");
    rewindTo(beforeDrop);
    say("Two");
    rewindTo(say("Drop again"));
    say("Three");
    expect(await transcript.texts()).toEqual(["One", "Two", "Three"]);
  });

  test("to the first prompt", async () => {
    const { transcript, say, rewindTo } = conversation();
    say("Drop");
    rewindTo();
    say("One");
    expect(await transcript.texts()).toEqual(["One"]);
  });
});

describe("the count", () => {
  const step = (id) => [call(id, "exec_command", { cmd: "ls" }), output(id, "x".repeat(2850))];

  test("of an older version leaves out the output written before it, and is not zero after a rollback", () => {
    const transcript = transcriptOf(
      started(),
      step("a"),
      count(9000),
      step("b"),
      count(12_000, 21_000),
      count(0),
    );
    expect(transcript.tail()).toMatchObject({ response: { used: 12_000 }, tokensSince: 1000 });
    expect(transcript.ofType("response").map(({ used }) => used)).toEqual([9000, 12_000]);
    expect(transcript.write({ type: "compacted", payload: {} }, count(0)).tail().response).toBeUndefined();
  });

  test("of a newer version is taken once", () => {
    const [asked, answered] = step("a");
    const transcript = transcriptOf(started(), asked, record(9000), answered, count(9000));
    expect(transcript.tail()).toMatchObject({ response: { used: 9000 }, tokensSince: 1000 });
    expect(transcript.ofType("response")).toHaveLength(1);
  });
});

test("each command is there once, with its outcome, however it was run", async () => {
  const ended = (id, command, fields) =>
    completed("CommandExecution", { id, command: ["bash", "-lc", command], ...fields });
  const running = (id) => `Process running with session ID ${id}\nOutput:\n`;
  const transcript = transcriptOf(
    [
      call("a", "exec_command", { cmd: "make" }),
      ended("a", "make", { status: "failed" }),
      output("a", exited(2, "No rule")),
    ],
    [call("b", "shell", { command: ["git", "status"] }), output("b", "Exit code: 0\nOutput:\nClean")],
    [call("c", "exec_command", { cmd: "npm test" }), output("c", running(7))],
    [call("d", "write_stdin", { session_id: 7 }), output("d", exited(1, "1 failed"))],
    [call("e", "exec_command", { cmd: "npm run build" }), output("e", running(8))],
    ended("e", "npm run build", { process_id: "8", status: "completed", aggregated_output: "Built" }),
    ended("f", "echo from a script", { status: "completed", aggregated_output: "from a script" }),
    [call("g", "exec_command", { cmd: "sleep 9" }), output("g", "aborted by user after 1.9s")],
    event("patch_apply_end", { call_id: "h", status: "completed", changes: { "/shop/cart.js": {} } }),
  );
  expect(await transcript.entries("command")).toMatchObject([
    { command: "make", text: "No rule", exitCode: 2 },
    { command: "git status", text: "Clean" },
    { command: "npm test", text: "1 failed", exitCode: 1 },
    { command: "npm run build", text: "Built" },
    { command: "echo from a script" },
    { command: "sleep 9", text: "aborted by user after 1.9s", failed: true },
  ]);
  expect(await transcript.texts("edit")).toEqual(["/shop/cart.js"]);
});

test("a goal stands while it is paused, and not once it is cleared or met", async () => {
  const goal = (objective, status) => event("thread_goal_updated", { goal: { objective, status } });
  const transcript = transcriptOf(goal("One", "active"), event("turn_aborted"), goal("One", "paused"));
  expect(await transcript.texts()).toEqual(["One"]);
  transcript.write(
    message('<codex_internal_context source="user_goal">\nUser cleared the goal.\n</codex_internal_context>'),
  );
  expect(await transcript.texts()).toEqual([]);
  transcript.write(goal("Two", "active"), goal("Two", "complete"));
  expect(await transcript.texts()).toEqual(["(A goal that has since been met) Two"]);
});

test("an older version's goal, whose clearing leaves no row, stands until an interrupt", async () => {
  const restated = message(
    '<codex_internal_context source="goal">\nGo on.\n<objective>\nx &lt; 3\n</objective>',
  );
  const transcript = transcriptOf(restated, restated);
  expect(await transcript.texts()).toEqual(["x < 3"]);
  expect(await transcript.write(event("turn_aborted")).texts()).toEqual([]);
});

test("an answer in a dialog, an accepted plan and a subagent's report are kept", async () => {
  const agent = (kind) =>
    completed("SubAgentActivity", { kind, agent_thread_id: "t", agent_path: "/root/prices" });
  const transcript = transcriptOf(
    call("a", "request_user_input", { questions: [{ id: "psp", question: "Stripe or Adyen?" }] }),
    output("a", JSON.stringify({ answers: { psp: { answers: ["Adyen"] } } })),
    [completed("Plan", { text: "First draft" }), ...newTurn("Shorter")],
    [completed("Plan", { text: "1. Move the cart" }), ...newTurn("Implement the plan.")],
    [agent("started"), agent("completed")],
    item("agent_message", {
      author: "/root/prices",
      content: [{ text: "Message Type: FINAL_ANSWER\nPayload:\nAll right." }],
    }),
  );
  expect((await transcript.texts())[0]).toBe('(Answering "Stripe or Adyen?") Adyen');
  expect(await transcript.texts("plan")).toEqual(["1. Move the cart"]);
  expect(await transcript.texts("report")).toEqual(["All right."]);
});

test("the copy of its parent's conversation is not a subagent's own", async () => {
  const header = { type: "session_meta", payload: { subagent_history_start_ordinal: 4 } };
  const rows = [header, ...newTurn("The parent's task"), ...newTurn("Its own")];
  expect(await transcriptOf(rows.map((row, ordinal) => ({ ...row, ordinal }))).texts()).toEqual(["Its own"]);
});

describe("in legacy history", () => {
  const whole = (exit_code, output) => JSON.stringify({ wall_time_seconds: 0.1, exit_code, output });
  const ran = (input, printed = "ok", { state = "completed", between = [] } = {}) => {
    const read = codexFormat.forwards("rollout.jsonl");
    const output = [{ text: `Script ${state}\nWall time 0.1 seconds\nOutput:\n` }, { text: printed }];
    return [
      item("custom_tool_call", { call_id: "c", name: "exec", input }),
      ...between,
      item("custom_tool_call_output", { call_id: "c", output }),
    ].flatMap(read);
  };

  test.each([
    [
      'const r = await tools.exec_command({cmd:"grep \\"a?\\" b", workdir:"/x"}); if (r) text(r.output)',
      'grep "a?" b',
    ],
    ["text(await tools.exec_command({ \"workdir\": '/x', \"cmd\": 'echo \\'é\\u00e9\\'' }))", "echo 'éé'"],
    [
      "// @exec: {}\nawait Promise.all([tools.exec_command({cmd:`ls`}), tools.exec_command({cmd:'pwd'})])",
      "ls\npwd",
    ],
  ])("the command of %s is read from the script", (script, command) => {
    expect(ran(script)).toMatchObject([{ call: { command } }, { type: "result", output: "ok" }]);
  });

  test.each([
    'if (stale) await tools.exec_command({cmd:"rm -r build"})',
    '// await tools.exec_command({cmd:"rm -r build"})',
    'await tools.exec_command({cmd:"rm -r " + folder})',
    `await tools.exec_command({cmd:\`rm -r \${folder}\`})`,
  ])("%s is not said to have run a command", (script) => {
    expect(ran(script)[0].call).toEqual({ tool: "exec", input: script });
  });

  test("a failure is kept, and a command that has an item of its own is not told twice", () => {
    const script = 'text(await tools.exec_command({cmd:"make"}))';
    expect(ran(script, whole(2, "no rule"))[1]).toMatchObject({ error: "no rule", exitCode: 2 });
    expect(ran(script, "denied", { state: "failed" })[1]).toMatchObject({ error: "denied" });
    const between = [event("exec_command_end", { call_id: "inner", command: "make", status: "completed" })];
    expect(ran(script, "ok", { between }).filter(({ type }) => type === "call")).toHaveLength(1);
  });
});
