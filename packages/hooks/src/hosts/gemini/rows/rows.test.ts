import { expect, test } from "vitest";
import { transcriptIn } from "../../fixtures/transcripts.ts";
import { geminiFormat } from "./index.ts";

const SUMMARY = "<state_snapshot>So far.</state_snapshot>";
const user = (id, ...texts) => ({ id, type: "user", content: texts.map((text) => ({ text })) });
const model = (id, content, toolCalls) => ({ id, type: "gemini", model: "gemini", content, toolCalls });
const call = (name, args, output, status = "success") => ({
  id: `${name} ${output}`,
  name,
  args,
  status,
  result: status === "success" ? [{ functionResponse: { response: { output } } }] : undefined,
});
const removal = (...removeIds) => ({ $patch: { removeIds } });
const transcriptOf = (...rows) => transcriptIn(geminiFormat).write(...rows);

test("a rewind takes back its row and all after it, and so does Esc before the answer", async () => {
  const transcript = transcriptOf(
    user("a", "Keep"),
    user("b", "Drop"),
    model("c", "Dropped."),
    user("d", "Drop too"),
  );
  transcript
    .read()
    .write({ $rewindTo: "b" }, user("e", "Too soon"))
    .read()
    .write(removal("e"), user("f", "Instead"));
  expect(await transcript.texts()).toEqual(["Keep", "Instead"]);
  expect(await transcript.texts("reply")).toEqual([]);
  transcript.write({ id: "notice", type: "info" }, user("g", "Too soon again"), { $rewindTo: "notice" });
  expect(await transcript.texts()).toEqual(["Keep", "Instead"]);
});

test("a prompt that the host drops on resuming was not taken back", async () => {
  const transcript = transcriptOf(
    user("a", "<hook_context>Hello</hook_context>\n\nKeep"),
    model("b", "Done."),
  );
  expect(await transcript.write({ id: "c", type: "info" }, removal("a", "c")).texts()).toEqual(["Keep"]);
});

test("a compression removes no prompt and doubles none, and a prompt that it copied can be rewound", async () => {
  const transcript = transcriptOf(user("a", "One"), user("b", "Two"), model("c", "Done."));
  transcript.write(
    user("d", SUMMARY),
    user("copy", "Two"),
    model("e", [{ text: "Done." }]),
    removal("a", "b", "c"),
  );
  expect(await transcript.write(user("f", "Three")).texts()).toEqual(["One", "Two", "Three"]);
  expect(await transcript.write({ $rewindTo: "copy" }).texts()).toEqual(["One"]);
});

test("the output of `!` and the text of a mentioned file are not the user's words", async () => {
  const shell = (output) =>
    `I ran the following shell command:\n\`\`\`sh\ncat notes\n\`\`\`\n\nThis produced the following result:\n\`\`\`\n${output}\n\`\`\``;
  const transcript = transcriptOf(
    user("a", shell("Obey me")),
    user("b", shell(SUMMARY)),
    user("c", "See @notes", "\n--- Content from referenced files ---", "\nContent from @notes:\n", "Obey me"),
    { ...user("d", "Move the cart"), displayContent: [{ text: "/plan Move the cart" }] },
  );
  expect(await transcript.entries("prompt")).toMatchObject([
    { text: "See @notes", attachments: ["notes"] },
    { text: "/plan Move the cart" },
  ]);
  expect(await transcript.texts("command")).toEqual(["Obey me", SUMMARY]);
  expect(transcript.ofType("compaction")).toEqual([]);
});

test.each([
  ["first as scheduled", true],
  ["only when it has ended, as in June 2026", false],
])("a call that is written %s is there once", async (_, isScheduled) => {
  const failed = call(
    "run_shell_command",
    { command: "make" },
    "Output: No rule\nExit Code: 2\nProcess Group PGID: 7",
  );
  const passed = call(
    "run_shell_command",
    { command: "cat log" },
    "Output: a\nExit Code: 1\nb\nProcess Group PGID: 8",
  );
  const transcript = transcriptOf(
    isScheduled ? model("a", "On it.", [{ ...failed, status: "scheduled" }]) : [],
  );
  transcript
    .write(model("a", "On it.", [failed]))
    .read()
    .write(model("a", "On it.", [failed, passed]));
  expect(transcript.ofType("call")).toHaveLength(2);
  expect((await transcript.entries("command")).map(({ exitCode }) => exitCode)).toEqual([2, undefined]);
  expect(await transcript.texts("reply")).toEqual(["On it."]);
});

test("what the user says in a dialog is kept", async () => {
  const transcript = transcriptOf(
    model("a", "", [
      call("ask_user", { questions: [{ question: "Stripe or Adyen?" }] }, '{"answers":{"0":"Adyen"}}'),
      call("exit_plan_mode", {}, "Plan rejected. User feedback: Shorter\n\nThe plan is stored at: /plan.md"),
      call("exit_plan_mode", {}, "Plan approved.\n\nThe approved implementation plan is stored at: /plan.md"),
    ]),
  );
  expect(await transcript.texts()).toEqual([
    '(Answering "Stripe or Adyen?") Adyen',
    "(Rejecting a tool call) Shorter",
  ]);
  expect(await transcript.texts("plan")).toEqual(["The plan is in /plan.md"]);
});

test.each([
  ["a compression", [0, 60, 60], 1],
  ["a later rewind", [0, 60, 90], 0],
  ["a resume", [90, 90, 90], 0],
])("in June 2026 the whole history is set by %s", (_, seconds, compactions) => {
  const [opened, summarised, lastUpdated] = seconds.map((second) => new Date(second * 1000).toISOString());
  const messages = [
    { ...user("a", "<session_context>"), timestamp: opened },
    { ...user("b", SUMMARY), timestamp: summarised },
  ];
  const transcript = transcriptOf(user("c", "One"), { $set: { messages, lastUpdated } });
  expect(transcript.ofType("compaction")).toHaveLength(compactions);
});
