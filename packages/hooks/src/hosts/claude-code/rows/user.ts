import { type Activity, estimateTokens, TAG } from "@context-guardian/core/internal";
import * as z from "zod/mini";
import { anything, maybeText } from "../../../transcript/fields.ts";
import { typedPart } from "../prompts.ts";
import { content, lazily, type Row } from "./shapes.ts";

// All that reaches the model in the user's role: results, prompts, notifications and our own notes.

const origin = z.catch(z.optional(z.object({ kind: z.string() })), undefined);

const userRow = z.object({
  isMeta: anything,
  isCompactSummary: anything,
  origin,
  message: z.object({ content }),
});

const taskCreated = lazily(() =>
  z.object({ task: z.object({ id: z.coerce.string(), subject: z.string() }) }),
);
const answered = lazily(() =>
  z.object({ questions: z.array(z.unknown()), answers: z.record(z.string(), z.string()) }),
);
const queued = lazily(() => z.object({ prompt: content, commandMode: maybeText, isMeta: anything, origin }));

const REFUSAL =
  /^(?!Exit code).{0,200}(?:requires? approval|requested permissions|doesn't want to proceed|was blocked|[Pp]ermission to use)/;

export function fromUser(value: Row, at: number): Activity[] {
  const row = userRow.safeParse(value).data;
  if (!row) return [];
  const blocks = typeof row.message.content === "string" ? [] : row.message.content;
  const activities = blocks.flatMap(({ tool_use_id: id, content, is_error }): Activity[] => {
    if (!id) return [];
    const error = is_error ? textsOf(content).join("\n") : undefined;
    const background = !!value.toolUseResult?.isAsync || value.toolUseResult?.status === "async_launched";
    return [
      {
        type: "result",
        at,
        id,
        tokens: estimateTokens(content),
        error,
        refused: REFUSAL.test(error ?? ""),
        background,
      },
    ];
  });
  const task = !!value.toolUseResult?.task && taskCreated().safeParse(value.toolUseResult).data?.task;
  if (task) activities.push({ type: "todo", at, id: task.id, text: task.subject });
  const isPerson = !row.isMeta && !row.isCompactSummary && (row.origin?.kind ?? "human") === "human";
  const reply = replyIn(value);
  if (reply) activities.push({ type: "prompt", at, text: reply });
  return [...activities, ...fromText(row.message.content, isPerson, at)];
}

/** What the user said through a tool's dialog. It is taken from fields that no tool's output can reach. */
function replyIn({ userFeedback, toolUseResult }: Row): string | undefined {
  if (typeof userFeedback === "string" && userFeedback) return `(Rejecting a tool call) ${userFeedback}`;
  const given = toolUseResult?.answers ? answered().safeParse(toolUseResult).data?.answers : undefined;
  return (
    given &&
    Object.entries(given)
      .map(([question, answer]) => `(Answering ${JSON.stringify(question)}) ${answer}`)
      .join("\n")
  );
}

export function fromAttachment({ attachment }: Row, at: number): Activity[] {
  if (attachment?.type === "hook_additional_context") {
    const ours = textsOf(attachment.content).filter((text) => text.startsWith(TAG));
    return ours.map((text) => ({ type: "note", at, text }));
  }
  // What the user types while the agent works arrives in this form.
  const entry = attachment?.type === "queued_command" && queued().safeParse(attachment).data;
  if (!entry) return [];
  const isPerson =
    !entry.isMeta &&
    (entry.commandMode ?? "prompt") === "prompt" &&
    (entry.origin?.kind ?? "human") === "human";
  return fromText(entry.prompt, isPerson, at);
}

function fromText(content: unknown, isPerson: boolean, at: number): Activity[] {
  const texts = textsOf(content);
  const typed = isPerson ? texts.flatMap((text) => typedPart(text) ?? []) : [];
  if (typed.length) return [{ type: "prompt", at, text: typed.join("\n") }];
  const notifications = texts.filter((text) => text.includes("<task-notification>"));
  return notifications.flatMap((text) =>
    [...text.matchAll(/<tool-use-id>([\w-]+)</g)].map(
      ([, id = ""]): Activity => ({ type: "agentEnded", at, id }),
    ),
  );
}

/** The texts of a string, or of a list of strings and text blocks. */
function textsOf(content: unknown): string[] {
  const parts: unknown[] = Array.isArray(content) ? content : [content];
  const texts = parts.map((part) => (part as { text?: unknown } | null)?.text ?? part);
  return texts.filter((text) => typeof text === "string");
}
