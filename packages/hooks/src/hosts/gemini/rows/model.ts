import { type Activity, estimateTokens } from "@context-guardian/core/internal";
import * as z from "zod/mini";
import { answers, rejection } from "../../../pipeline/transcript/dialogs.ts";
import { anything, maybeText } from "../../../pipeline/transcript/fields.ts";
import { parseRow } from "../../../pipeline/transcript/lines.ts";
import { callOf, todosOf } from "../tools.ts";
import { notesIn, type Row, unreadable } from "./shapes.ts";

const [string, number] = [z.string(), z.number()];
const outcome = z.object({ response: z.object({ output: maybeText, error: maybeText }) });

const toolCall = z.object({
  id: string,
  name: string,
  args: anything,
  status: string,
  result: z.catch(z.array(z.looseObject({ functionResponse: z.optional(outcome) })), []),
});
const modelRow = z.object({
  id: string,
  model: maybeText,
  content: maybeText,
  tokens: z.catch(z.optional(z.object({ input: number, output: number })), undefined),
  toolCalls: z.nullish(z.array(toolCall)),
});
const questions = () => z.object({ questions: z.array(z.object({ question: string })) });
const answered = () => z.object({ answers: z.record(string, string) });

interface ToolCall {
  id: string;
  name: string;
  args?: unknown;
  status: string;
  result: Array<{ functionResponse?: { response: { output?: string; error?: string } } }>;
}

/**
 * A response's row is written again, whole, whenever its calls change. `stages` remembers what has been reported
 * of each call. Without it, a call is reported only while it is scheduled, which versions of June 2026 never write.
 */
export function fromModel(value: Row, at: number, stages?: Map<string, "called" | "ended">): Activity[] {
  const row = modelRow.safeParse(value).data;
  if (!row) return [unreadable(at)];
  const { id, model, content, tokens, toolCalls } = row;
  // The host writes some rows in the model's role itself.
  if (model === undefined) return [];
  const activities: Activity[] = [
    { type: "response", at, id, model, used: tokens?.input ?? 0, output: tokens?.output ?? 0 },
  ];
  if (content) activities.push({ type: "reply", at, id, text: content });
  for (const call of toolCalls ?? []) {
    const [stage, hasEnded] = [stages?.get(call.id), /^(?:success|error|cancelled)$/.test(call.status)];
    if (stages ? !stage : !hasEnded)
      activities.push({
        type: "call",
        at,
        id: call.id,
        tokens: estimateTokens(call.args),
        call: callOf(call.name, call.args),
      });
    if (hasEnded && stage !== "ended") activities.push(...fromResult(call, at));
    stages?.set(call.id, hasEnded ? "ended" : "called");
  }
  return activities;
}

function fromResult(call: ToolCall, at: number): Activity[] {
  const { id, name, args, status, result } = call;
  const { output = "", error = "" } = result[0]?.functionResponse?.response ?? {};
  const text = (error || output).replace(
    /<\/?untrusted_context>\n?|\s*<hook_context>[^<]*<\/hook_context>$/g,
    "",
  );
  const notes = notesIn(output.slice(output.lastIndexOf("</untrusted_context>") + 1), at);
  const tokens = notes.reduce((rest, note) => rest - estimateTokens(note.text), estimateTokens(result));
  const ended = { type: "result" as const, at, id, tokens };
  if (status !== "success") return [{ ...ended, error: text, refused: status === "cancelled" }, ...notes];
  if (name === "run_shell_command") return [{ ...ended, ...commandOutcome(text) }, ...notes];
  const todos = todosOf(name, args);
  const effects: Activity[] = todos ? [{ type: "todos", at, todos }] : fromDialog(call, text, at);
  return [{ ...ended, output: effects.length ? undefined : text }, ...effects, ...notes];
}

/** A command that exits with an error is still a successful call. The host's lines about it follow its output. */
function commandOutcome(text: string): { output?: string; error?: string; exitCode?: number } {
  const end = text.slice(-400);
  const footer =
    /(?:\n(?:Error|Exit Code|Signal|Background PIDs|Process Group PGID): .*)*\s*$/.exec(end)?.[0] ?? "";
  const exitCode = Number(/.*^Exit Code: (\d+)/ms.exec(footer)?.[1]);
  const output = text.replace(/^Output: /, "").replace(/\nProcess Group PGID: \d+\s*$/, "");
  return exitCode ? { error: output, exitCode } : { output };
}

/** What the user said or decided in a tool's dialog. */
function fromDialog({ id, name, args }: ToolCall, text: string, at: number): Activity[] {
  if (name === "ask_user") {
    const asked = questions().safeParse(args).data?.questions ?? [];
    const given = Object.entries(answered().safeParse(parseRow(text)).data?.answers ?? {});
    return answers(
      given.map(([index, answer]) => [asked[Number(index)]?.question ?? "", answer]),
      at,
      id,
    );
  }
  if (name !== "exit_plan_mode") return [];
  const reason = /^Plan rejected\. User feedback: ([\s\S]*)\n\nThe plan is stored at/.exec(text)?.[1];
  if (reason) return [rejection(reason, at, id)];
  const path = /^The approved implementation plan is stored at: (.+)/m.exec(text)?.[1];
  return path ? [{ type: "plan", at, id, text: `The plan is in ${path}` }] : [];
}
