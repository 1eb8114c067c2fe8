// Reads Claude Code's `stream-json` output.
import { countsOf, usageSchema } from "@context-guardian/hooks/internal";
import * as z from "zod/mini";
import type { CostReport } from "./cost.ts";

export interface ToolCall {
  id: string;
  tool: string;
  /** Its file, command or URL, or else all of its arguments. */
  input: string;
  editedFile: string | undefined;
}

/** How one process of the host ended its turn. */
export interface Result extends CostReport {
  /** The agent's last message, or the error. */
  text: string;
  failure: "temporary" | "full" | "budget" | "other" | undefined;
  denied: ToolCall[];
}

export type Message =
  | { type: "started" }
  | { type: "response"; text: string; calls: ToolCall[]; used: number; subagent: boolean }
  | { type: "toolResults"; results: Array<{ id: string; failed: boolean }> }
  | { type: "denied"; id: string }
  | { type: "limited"; until: number }
  | { type: "result"; result: Result };

const [count, text] = [z.nullish(z.number()), z.nullish(z.string())];
const toolInput = z.nullish(z.record(z.string(), z.unknown()));
const modelUsage = z.object({
  inputTokens: count,
  cacheReadInputTokens: count,
  cacheCreationInputTokens: count,
});

const schema = () =>
  z.discriminatedUnion("type", [
    z.object({
      type: z.literal("system"),
      subtype: z.enum(["init", "permission_denied"]),
      tool_use_id: text,
    }),
    z.object({
      type: z.literal("assistant"),
      parent_tool_use_id: text,
      error: text,
      message: z.object({
        model: text,
        content: z.array(z.object({ type: z.string(), text, id: text, name: text, input: toolInput })),
        usage: usageSchema,
      }),
    }),
    z.object({
      type: z.literal("user"),
      message: z.object({
        content: z.array(z.object({ tool_use_id: text, is_error: z.nullish(z.boolean()) })),
      }),
    }),
    z.object({
      type: z.literal("rate_limit_event"),
      rate_limit_info: z.object({ status: z.literal("rejected"), resetsAt: z.number() }),
    }),
    z.object({
      type: z.literal("result"),
      subtype: z.string(),
      is_error: z.boolean(),
      result: text,
      errors: z.nullish(z.array(z.string())),
      terminal_reason: text,
      api_error_status: count,
      total_cost_usd: count,
      usage: usageSchema,
      modelUsage: z.nullish(z.record(z.string(), modelUsage)),
      permission_denials: z.nullish(
        z.array(z.object({ tool_name: z.string(), tool_use_id: z.string(), tool_input: toolInput })),
      ),
    }),
  ]);

type Row = z.infer<ReturnType<typeof schema>>;
type RowOf<Type> = Extract<Row, { type: Type }>;

/** The host refused the request, the API did, or compacting no longer made room. */
const CONTEXT_FULL = ["blocking_limit", "prompt_too_long", "rapid_refill_breaker"];
const EDIT_TOOLS = ["Write", "Edit", "MultiEdit", "NotebookEdit"];

/** Makes a reader for the lines of one process. It returns undefined for a line that means nothing to us. */
export function createStreamReader(): (line: string) => Message | undefined {
  const rowSchema = schema();
  let errorKind: string | null | undefined;
  return (line) => {
    const row = rowSchema.safeParse(parseJson(line)).data;
    switch (row?.type) {
      case "system":
        return row.subtype === "init" ? { type: "started" } : { type: "denied", id: row.tool_use_id ?? "" };
      case "assistant":
        if (!row.parent_tool_use_id) errorKind = row.error;
        // The host reports its own errors as responses of a model called <synthetic>.
        return row.message.model === "<synthetic>" ? undefined : responseOf(row);
      case "user": {
        const results = row.message.content.flatMap(({ tool_use_id: id, is_error }) =>
          id ? { id, failed: !!is_error } : [],
        );
        return { type: "toolResults", results };
      }
      case "rate_limit_event":
        return { type: "limited", until: row.rate_limit_info.resetsAt * 1000 };
      case "result":
        return { type: "result", result: resultOf(row, errorKind) };
      default:
        return undefined;
    }
  };
}

function parseJson(line: string): unknown {
  try {
    return JSON.parse(line);
  } catch {
    return undefined;
  }
}

function responseOf({ message: { content, usage }, parent_tool_use_id }: RowOf<"assistant">): Message {
  return {
    type: "response",
    text: content.flatMap(({ text }) => text ?? []).join("\n"),
    calls: content.flatMap(({ type, id, name, input }) =>
      type === "tool_use" && id && name ? callOf(id, name, input) : [],
    ),
    used: countsOf(usage).used,
    subagent: !!parent_tool_use_id,
  };
}

function callOf(id: string, tool: string, input: z.infer<typeof toolInput>): ToolCall {
  const subject = input?.file_path ?? input?.notebook_path ?? input?.command ?? input?.url;
  if (typeof subject !== "string")
    return { id, tool, input: JSON.stringify(input ?? {}), editedFile: undefined };
  return { id, tool, input: subject, editedFile: EDIT_TOOLS.includes(tool) ? subject : undefined };
}

function resultOf(row: RowOf<"result">, errorKind: string | null | undefined): Result {
  return {
    text: row.result ?? row.errors?.join("; ") ?? row.subtype,
    failure: failureOf(row, errorKind),
    cost: row.total_cost_usd ?? 0,
    tokens: Object.values(row.modelUsage ?? {})
      .flatMap(Object.values)
      .reduce((sum, tokens) => sum + (tokens ?? 0), 0),
    // The whole turn's, where `iterations` would give its last response's.
    turnTokens: countsOf({ ...row.usage, iterations: null }).used,
    denied: (row.permission_denials ?? []).map((call) =>
      callOf(call.tool_use_id, call.tool_name, call.tool_input),
    ),
  };
}

function failureOf(row: RowOf<"result">, errorKind: string | null | undefined): Result["failure"] {
  if (row.subtype === "error_max_budget_usd") return "budget";
  if (!row.is_error) return undefined;
  if (CONTEXT_FULL.includes(row.terminal_reason ?? "")) return "full";
  const status = row.api_error_status;
  // A lost connection has no status. The host files it as a server error.
  const isTemporary = status
    ? status === 408 || status === 429 || status >= 500
    : errorKind === "server_error";
  return isTemporary ? "temporary" : "other";
}
