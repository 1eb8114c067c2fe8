// Reads Claude Code's `stream-json` output.
import * as z from "zod/mini";
import type { HostCall, HostMessage, TurnResult } from "../../state/headless.ts";
import { type CostReport, costOfTurn } from "./turn-cost.ts";
import { countsOf, usageSchema } from "./usage.ts";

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
      subtype: z.enum(["init", "permission_denied", "background_tasks_changed"]),
      session_id: z.string(),
      tasks: z.nullish(z.array(z.object({ description: text, task_type: text }))),
      tool_use_id: text,
    }),
    z.object({
      type: z.literal("assistant"),
      parent_tool_use_id: text,
      error: text,
      message: z.object({
        id: text,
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
      rate_limit_info: z.object({ status: z.literal("rejected"), resetsAt: count }),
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

/** Makes a reader for the rows of one session. It returns undefined for a row that means nothing to us. */
export function createStreamReader(): (row: unknown) => HostMessage | undefined {
  const rowSchema = schema();
  let errorKind: string | null | undefined;
  let limitedUntil: number | undefined;
  let background: TurnResult["background"] = [];
  let lastCost: CostReport | undefined;

  function fromSystem({ subtype, session_id, tool_use_id, tasks }: RowOf<"system">): HostMessage | undefined {
    if (subtype === "init") return { type: "started", session: session_id };
    if (subtype === "permission_denied") return { type: "denied", id: tool_use_id ?? "" };
    background = (tasks ?? []).map(({ description, task_type }) => ({
      description: description ?? "",
      isCommand: task_type === "local_bash",
    }));
    return undefined;
  }

  function resultOf(row: RowOf<"result">): TurnResult {
    const report = {
      cost: row.total_cost_usd ?? 0,
      tokens: Object.values(row.modelUsage ?? {})
        .flatMap(Object.values)
        .reduce((sum, tokens) => sum + (tokens ?? 0), 0),
      // The whole turn's, where `iterations` would give its last response's.
      turnTokens: countsOf({ ...row.usage, iterations: null }).used,
    };
    const result = {
      text: row.result ?? row.errors?.join("; ") ?? row.subtype,
      failure: failureOf(row, errorKind, limitedUntil !== undefined),
      limitedUntil,
      cost: costOfTurn(report, lastCost),
      denied: (row.permission_denials ?? []).map((call) =>
        callOf(call.tool_use_id, call.tool_name, call.tool_input),
      ),
      background,
    };
    [lastCost, limitedUntil] = [report, undefined];
    return result;
  }

  return (line) => {
    const row = rowSchema.safeParse(line).data;
    switch (row?.type) {
      case "system":
        return fromSystem(row);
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
        limitedUntil = (row.rate_limit_info.resetsAt ?? 0) * 1000;
        return undefined;
      case "result":
        return { type: "result", result: resultOf(row) };
      default:
        return undefined;
    }
  };
}

function responseOf({
  message: { id, content, usage },
  parent_tool_use_id,
}: RowOf<"assistant">): HostMessage {
  return {
    type: "response",
    id: id ?? "",
    text: content.flatMap(({ text }) => text ?? []).join("\n"),
    calls: content.flatMap(({ type, id, name, input }) =>
      type === "tool_use" && id && name ? callOf(id, name, input) : [],
    ),
    used: countsOf(usage).used,
    subagent: !!parent_tool_use_id,
  };
}

function callOf(id: string, tool: string, input: z.infer<typeof toolInput>): HostCall {
  const subject = input?.file_path ?? input?.notebook_path ?? input?.command ?? input?.url;
  if (typeof subject !== "string") return { id, tool, input: JSON.stringify(input ?? {}), editedFiles: [] };
  return { id, tool, input: subject, editedFiles: EDIT_TOOLS.includes(tool) ? [subject] : [] };
}

function failureOf(
  row: RowOf<"result">,
  errorKind: string | null | undefined,
  isLimited: boolean,
): TurnResult["failure"] {
  if (row.subtype === "error_max_budget_usd") return "budget";
  if (!row.is_error) return undefined;
  if (CONTEXT_FULL.includes(row.terminal_reason ?? "")) return "full";
  const status = row.api_error_status;
  if (isLimited && errorKind === "rate_limit") return "usageLimit";
  // A lost connection has no status. The host files it as a server error.
  const isTemporary = status
    ? status === 408 || status === 429 || status >= 500
    : errorKind === "server_error";
  return isTemporary ? "temporary" : "other";
}
