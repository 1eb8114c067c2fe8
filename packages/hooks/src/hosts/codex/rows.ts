import { type Activity, type Call, estimateTokens, TAG } from "@context-guardian/core/internal";
import * as z from "zod/mini";
import { anything, maybeText } from "../../transcript/fields.ts";
import { parseRow } from "../../transcript/lines.ts";
import type { TranscriptFormat } from "../../transcript/tail.ts";

const [string, number] = [z.string(), z.number()];

const usageRecord = z.object({
  response_id: maybeText,
  model: maybeText,
  usage: z.object({ input_tokens: number, output_tokens: number }),
});
const responseItem = z.object({
  type: string,
  call_id: maybeText,
  name: maybeText,
  arguments: maybeText,
  input: maybeText,
  output: anything,
  content: z.catch(z.array(z.object({ text: maybeText })), []),
  internal_chat_message_metadata_passthrough: z.optional(
    z.object({ content_item_kinds: z.optional(z.array(string)) }),
  ),
});
const completedItem = z.object({
  type: string,
  id: string,
  status: maybeText,
  command: z.catch(z.array(string), []),
  aggregated_output: maybeText,
  changes: z.catch(z.record(string, z.unknown()), {}),
  stderr: maybeText,
  kind: maybeText,
  agent_thread_id: maybeText,
  agent_path: maybeText,
});
const plan = () =>
  z.object({
    plan: z.array(z.object({ step: string, status: z.enum(["pending", "in_progress", "completed"]) })),
  });

/** Enough of any row to choose its schema. */
interface Row {
  type?: unknown;
  timestamp?: unknown;
  payload?: { type?: unknown; item?: unknown; compaction_response_id?: unknown };
}

/** Models may call these from a script, through `exec`. Only a completed item reports both kinds of call. */
const REPORTED_AS_ITEMS = ["exec", "exec_command", "apply_patch", "spawn_agent"];

export function isCodexRow(value: unknown): boolean {
  const { type, payload } = (value ?? {}) as Row;
  return !!payload && /^(session_meta|response_item|event_msg|token_usage_record)$/.test(`${type}`);
}

/** Reads a rollout, as Codex calls its transcripts. */
export const codexFormat: TranscriptFormat = {
  mayBeResponse: (start) => /"type": ?"(?:compacted|token_usage_record)"/.test(start),
  activitiesOf(value) {
    const { type, timestamp, payload } = (value ?? {}) as Row;
    const at = Date.parse(`${timestamp}`) || 0;
    if (type === "response_item") return fromResponseItem(payload, at);
    if (type === "event_msg" && payload?.type === "item_completed")
      return fromCompletedItem(payload.item, at);
    // The row tells neither what started a compaction nor at what count.
    if (type === "compacted") {
      const summariser = maybeText.parse(payload?.compaction_response_id);
      return [{ type: "compaction", at, automatic: true, tokens: null, summariser }];
    }
    const record = type === "token_usage_record" && usageRecord.safeParse(payload).data;
    if (!record) return [];
    const { response_id: id = `${at}`, model = "", usage } = record;
    return [{ type: "response", at, id, model, used: usage.input_tokens, output: usage.output_tokens }];
  },
};

function fromResponseItem(payload: unknown, at: number): Activity[] {
  const item = responseItem.safeParse(payload).data;
  if (!item) return [];
  const { call_id: id, name, content } = item;
  if (id && item.type.endsWith("_output"))
    return [{ type: "result", at, id, tokens: estimateTokens(item.output) }];
  if (id && name) {
    if (REPORTED_AS_ITEMS.includes(name)) return [];
    const input = item.arguments ?? item.input ?? "";
    const call: Activity = { type: "call", at, id, tokens: estimateTokens(input), call: { tool: name } };
    const steps = name === "update_plan" && plan().safeParse(parseRow(input)).data?.plan;
    if (!steps) return [call];
    const todos = steps.map(({ step, status }, i) => ({ id: `todo-${i}`, text: step, status }));
    return [call, { type: "todos", at, todos }];
  }
  // Codex writes much in the user's role, and says of each part whose it is.
  const kinds = item.internal_chat_message_metadata_passthrough?.content_item_kinds ?? [];
  const typed = content.flatMap(({ text }, i) => (text && kinds[i] === "user.text" ? text : []));
  if (typed.length) return [{ type: "prompt", at, text: typed.join("\n") }];
  return content.flatMap(({ text }): Activity[] =>
    text?.startsWith(TAG) ? [{ type: "note", at, text }] : [],
  );
}

function fromCompletedItem(value: unknown, at: number): Activity[] {
  const item = completedItem.safeParse(value).data;
  if (!item) return [];
  const { id, status, agent_thread_id: thread } = item;
  // Its output's own row adds the tokens to the context, so here they count only for the tool.
  const ran = (call: Call, traffic: unknown, output = ""): Activity[] => [
    { type: "call", at, id, tokens: estimateTokens(traffic), call },
    {
      type: "result",
      at,
      id,
      tokens: 0,
      error: status === "completed" ? undefined : output,
      refused: status === "declined",
    },
  ];
  if (item.type === "CommandExecution") {
    // The command is the last argument of a shell.
    const [command, output] = [item.command.at(-1), item.aggregated_output];
    return ran({ tool: "exec_command", command }, [command, output], output);
  }
  if (item.type === "FileChange")
    return ran({ tool: "apply_patch", edits: Object.keys(item.changes) }, item.changes, item.stderr);
  if (item.type !== "SubAgentActivity" || !thread) return [];
  if (item.kind === "completed" || item.kind === "interrupted")
    return [{ type: "agentEnded", at, id: thread }];
  const agent = { type: "subagent", description: item.agent_path ?? "" };
  return item.kind === "started"
    ? [{ type: "call", at, id: thread, tokens: 0, call: { tool: "spawn_agent", agent } }]
    : [];
}
