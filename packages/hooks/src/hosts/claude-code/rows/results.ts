import { type Activity, estimateTokens } from "@context-guardian/core/internal";
import * as z from "zod/mini";
import { answers, rejection } from "../../../transcript/dialogs.ts";
import { agentEndedBy } from "./agents.ts";
import { type Block, lazily, type Row, textsOf } from "./shapes.ts";

const taskCreated = lazily(() => z.object({ id: z.coerce.string(), subject: z.string() }));
const answered = lazily(() =>
  z.object({ questions: z.array(z.unknown()), answers: z.record(z.string(), z.string()) }),
);

const REFUSAL =
  /^(?!Exit code).{0,200}(?:requires? approval|requested permissions|doesn't want to proceed|was blocked|[Pp]ermission to use)|^\[Request interrupted by user/;
const REJECTION_WITH_REASON =
  /^The user doesn't want to proceed with this tool use\. [^\n]{0,200} the user said:\n/;
/** The first version that is known to put a rejection's reason in a field of its own. */
const HAS_FEEDBACK_FIELD = "2.1.287";

/** A tool's result, and what the user said or decided in the tool's dialog. */
export function fromResult({ tool_use_id: id, content, is_error }: Block, row: Row, at: number): Activity[] {
  if (!id) return [];
  const [text, tokens] = [textsOf(content).join("\n"), estimateTokens(content)];
  if (is_error) {
    const exitCode = Number(/^Exit code (\d+)/.exec(text)?.[1]) || undefined;
    const reason = reasonIn(row, text);
    return [
      { type: "result", at, id, tokens, error: text, exitCode, refused: REFUSAL.test(text) },
      ...(reason ? [rejection(reason, at, id)] : []),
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
function reasonIn({ userFeedback, version }: Row, error: string): string | undefined {
  if (typeof userFeedback === "string") return userFeedback;
  const opening = REJECTION_WITH_REASON.exec(error)?.[0];
  const isOlder = () => `${version}`.localeCompare(HAS_FEEDBACK_FIELD, "en", { numeric: true }) < 0;
  return opening && isOlder() ? error.slice(opening.length) : undefined;
}

function outputOf(
  { agentId, content, persistedOutputPath, stdout }: Record<string, unknown>,
  shown: string,
): string {
  // The model is shown a subagent's report with a footer, and of a long output only the first lines.
  if (agentId && Array.isArray(content)) return textsOf(content).join("\n");
  return persistedOutputPath && typeof stdout === "string"
    ? `${stdout}\n(The whole output is in ${persistedOutputPath})`
    : shown;
}

/** The todo tools answer with a stock phrase. */
function isBookkeeping({ newTodos, updatedFields }: Record<string, unknown>): boolean {
  return !!(newTodos || updatedFields);
}

function effectsOf(record: Record<string, unknown>, id: string, at: number): Activity[] {
  // A subagent's plan goes to its parent, not to the user.
  if (typeof record.plan === "string" && record.isAgent === false)
    return [{ type: "plan", at, id, text: record.plan }];
  const given = !!record.answers && answered().safeParse(record).data?.answers;
  if (given) return answers(Object.entries(given), at, id);
  const task = !!record.task && taskCreated().safeParse(record.task).data;
  if (task) return [{ type: "todo", at, id: task.id, text: task.subject }];
  return [];
}
