import { type Activity, estimateTokens, isOurPrompt, TAG } from "@context-guardian/core/internal";
import * as z from "zod/mini";
import { maybeText } from "../../transcript/fields.ts";
import type { TranscriptFormat } from "../../transcript/tail.ts";
import { callOf, todosOf } from "./tools.ts";

const [string, number] = [z.string(), z.number()];
const parts = z.union([string, z.array(z.object({ text: maybeText }))]);
const outcome = z.object({ response: z.object({ output: maybeText, error: maybeText }) });

const toolCall = z.object({
  id: string,
  name: string,
  args: z.optional(z.unknown()),
  status: string,
  result: z.catch(z.array(z.looseObject({ functionResponse: z.optional(outcome) })), []),
});
const modelRow = z.object({
  id: string,
  model: string,
  tokens: z.catch(z.optional(z.object({ input: number, output: number })), undefined),
  toolCalls: z.catch(z.array(toolCall), []),
});
const userRow = z.object({ content: parts, displayContent: z.optional(parts) });

/** Enough of any row to choose its schema. Rows with no type are edits to earlier ones, or the header. */
interface Row {
  type?: unknown;
  timestamp?: unknown;
  projectHash?: unknown;
}

export function isGeminiRow(value: unknown): boolean {
  const { type, projectHash } = (value ?? {}) as Row;
  return type === "gemini" || typeof projectHash === "string";
}

/** A response's row is written again, whole, when its calls are scheduled and when they have ended. */
export function geminiFormat(): TranscriptFormat {
  // A compression writes its summary, then the messages that it keeps, as if they were new, then an edit.
  let isCopying = false;
  return {
    mayBeResponse: (start) => /"type": ?"gemini"/.test(start),
    activitiesOf(value) {
      const row = (value ?? {}) as Row;
      const at = Date.parse(`${row.timestamp}`) || 0;
      isCopying &&= !!row.type;
      if (row.type === "gemini") return fromModel(row, at);
      const activities = row.type === "user" && !isCopying ? fromUser(row, at) : [];
      isCopying ||= activities[0]?.type === "compaction";
      return activities;
    },
  };
}

function fromModel(value: Row, at: number): Activity[] {
  const row = modelRow.safeParse(value).data;
  if (!row) return [];
  const { id, model, tokens, toolCalls } = row;
  return [
    { type: "response", at, id, model, used: tokens?.input ?? 0, output: tokens?.output ?? 0 },
    ...toolCalls.flatMap((call) => fromCall(call, at)),
  ];
}

function fromCall({ id, name, args, status, result }: z.infer<typeof toolCall>, at: number): Activity[] {
  if (status === "scheduled")
    return [{ type: "call", at, id, tokens: estimateTokens(args), call: callOf(name, args) }];
  const { output = "", error = "" } = result[0]?.functionResponse?.response ?? {};
  const said = (error || output).replace(
    /<\/?untrusted_context>\n?|\s*<hook_context>[^<]*<\/hook_context>$/g,
    "",
  );
  // A command that exits with an error is still a successful call.
  const failed = status !== "success" || (name === "run_shell_command" && /^Exit Code: [1-9]/m.test(said));
  const notes = notesIn(output.slice(output.lastIndexOf("</untrusted_context>") + 1), at);
  const tokens = notes.reduce((rest, { text }) => rest - estimateTokens(text), estimateTokens(result));
  const todos = failed ? undefined : todosOf(name, args);
  return [
    { type: "result", at, id, tokens, error: failed ? said : undefined, refused: status === "cancelled" },
    ...(todos ? [{ type: "todos" as const, at, todos }] : []),
    ...notes,
  ];
}

/** Our messages among what hooks have added to a result or a prompt. */
function notesIn(added: string, at: number): Array<Extract<Activity, { type: "note" }>> {
  return [...added.matchAll(/<hook_context>([^<]*)<\/hook_context>/g)].flatMap(([, text]) =>
    text?.startsWith(TAG) ? { type: "note", at, text } : [],
  );
}

/** What the host writes in the user's place. */
const HOSTS_OWN =
  /^(?:<session_context>|Please continue\.$|System: Potential loop detected|\[System: You (?:successfully executed|previously)|Here is (?:the user's editor context|a summary of changes in the user's editor))/;
/** Hooks' context has its angle brackets escaped. The text of files named with @ comes last. */
const ADDED = /<hook_context>[^<]*<\/hook_context>\s*|--- Content from referenced files ---[\s\S]*/g;

function fromUser(value: Row, at: number): Activity[] {
  const row = userRow.safeParse(value).data;
  if (!row) return [];
  const whole = textOf(row.content);
  // A rotation's record and a held turn's request come back as prompts.
  if (isOurPrompt(whole)) return [{ type: "note", at, text: whole }];
  if (!row.displayContent && whole.includes("<state_snapshot>") && whole.includes("</state_snapshot>"))
    return [{ type: "compaction", at, automatic: true, tokens: null }];
  const text = textOf(row.displayContent ?? row.content)
    .replace(ADDED, "")
    .trim();
  return text && !HOSTS_OWN.test(text) ? [{ type: "prompt", at, text }, ...notesIn(whole, at)] : [];
}

function textOf(content: z.infer<typeof parts>): string {
  return typeof content === "string" ? content : content.map(({ text }) => text ?? "").join("");
}
