import { type Activity, estimateTokens } from "@context-guardian/core/internal";
import * as z from "zod/mini";
import { answers, rejection } from "../../../pipeline/transcript/dialogs.ts";
import { maybeText } from "../../../pipeline/transcript/fields.ts";
import { agentEndedBy } from "./agents.ts";
import { type Block, isOlderRow, lazily, type Row, textsOf } from "./shapes.ts";

const taskCreated = lazily(() => z.object({ id: z.coerce.string(), subject: z.string() }));
const answered = lazily(() =>
  z.object({
    questions: z.array(z.unknown()),
    answers: z.record(z.string(), z.string()),
    annotations: z.catch(z.record(z.string(), z.object({ notes: maybeText })), {}),
  }),
);

const ERROR_TAGS = /^<tool_use_error>|<\/tool_use_error>$/g;
const NO_OUTPUT = /^\(\w+ completed with no output\)$/;
const REFUSAL =
  /^(?!Exit code).{0,200}(?:requires? approval|requested permissions|doesn't want to proceed|was blocked|[Pp]ermission to use|denied by)|^Sibling tool call errored|^PreToolUse:\S+ hook /;
const REJECTION_WITH_REASON =
  /^The user doesn't want to proceed with this tool use\. [^\n]{0,200}? (?:the user said:\n|reason for the rejection:\s*)([\s\S]*?)(?:\n\nNote: The user's next message[^\n]*)?$/;
/** The host gives this as the reason when the user chooses "Chat about this", and lists the answers so far. */
const WANTS_TO_CHAT = /^The user wants to clarify these questions/;
const ANSWER_SO_FAR = /^- "(.*)"\n {2}(?:Answer: (.*)|\(No answer provided\))(?:\n {2}User notes: (.*))?/gm;

/** A tool's result, and what the user said or decided in the tool's dialog. */
export function fromResult({ tool_use_id: id, content, is_error }: Block, row: Row, at: number): Activity[] {
  if (!id) return [];
  const [text, tokens] = [textsOf(content).join("\n").replace(ERROR_TAGS, ""), estimateTokens(content)];
  if (is_error) {
    const exitCode = Number(/^Exit code (\d+)/.exec(text)?.[1]) || undefined;
    const reason = reasonIn(row, text);
    return [
      { type: "result", at, id, tokens, error: text, exitCode, refused: REFUSAL.test(text) },
      ...(reason ? fromReason(reason, at, id) : []),
    ];
  }
  const record = row.toolUseResult ?? {};
  const background = !!(record.isAsync || record.status === "async_launched" || record.backgroundTaskId);
  const taskId = background && typeof record.agentId === "string" ? record.agentId : undefined;
  const effects = effectsOf(record, id, at);
  const output = effects.length || isBookkeeping(record) ? undefined : outputOf(record, text);
  return [
    { type: "result", at, id, tokens, output, background, taskId },
    ...effects,
    ...agentEndedBy(record, at),
  ];
}

/** Where the reason has a field of its own, which no tool's output can reach, the text is not trusted. */
function reasonIn(row: Row, error: string): string | undefined {
  if (typeof row.userFeedback === "string") return row.userFeedback;
  const reason = REJECTION_WITH_REASON.exec(error)?.[1];
  return reason && isOlderRow(row) ? reason : undefined;
}

function fromReason(reason: string, at: number, id: string): Activity[] {
  if (!WANTS_TO_CHAT.test(reason)) return [rejection(reason, at, id)];
  const pairs = Array.from(
    reason.matchAll(ANSWER_SO_FAR),
    ([, question = "", answer, notes]): [string, string] => [question, withNotes(answer, notes)],
  );
  return answers(
    pairs.filter(([, answer]) => answer),
    at,
    id,
  );
}

/** An answer that the user typed is repeated as its notes. */
function withNotes(answer = "", notes = ""): string {
  return answer.includes(notes.trim()) ? answer : `${answer}\n${notes}`.trim();
}

/**
 * An MCP server can word its result as the host words the user's answer. So what is read from such a result is
 * the server's, unless the host put it in the field for a rejection's reason.
 */
export function serverAnswerFilter(): (activities: Activity[], row: Row) => Activity[] {
  const serverCalls = new Set<string | undefined>();
  return (activities, { userFeedback }) =>
    activities.map((activity) => {
      if (activity.type === "call" && activity.call.tool.startsWith("mcp__")) serverCalls.add(activity.id);
      if (activity.type !== "prompt" || userFeedback || !serverCalls.has(activity.id)) return activity;
      return { type: "message", at: activity.at, id: activity.id, author: "plugin", text: activity.text };
    });
}

/** The model is shown a subagent's report with a footer. */
function outputOf({ agentId, content }: Record<string, unknown>, shown: string): string {
  return agentId && Array.isArray(content) ? textsOf(content).join("\n") : shown.replace(NO_OUTPUT, "");
}

/** The todo tools answer with a stock phrase. */
function isBookkeeping({ newTodos, updatedFields }: Record<string, unknown>): boolean {
  return !!(newTodos || updatedFields);
}

function effectsOf(record: Record<string, unknown>, id: string, at: number): Activity[] {
  // A subagent's plan goes to its parent, not to the user.
  if (typeof record.plan === "string" && record.isAgent === false)
    return [{ type: "plan", at, id, text: record.plan }];
  const given = !!record.answers && answered().safeParse(record).data;
  if (given) {
    const questions = Object.keys({ ...given.answers, ...given.annotations });
    const answerTo = (question: string) =>
      withNotes(given.answers[question], given.annotations[question]?.notes);
    return answers(
      questions.map((question) => [question, answerTo(question)]),
      at,
      id,
    );
  }
  const task = !!record.task && taskCreated().safeParse(record.task).data;
  if (task) return [{ type: "todo", at, id: task.id, text: task.subject }];
  return [];
}
