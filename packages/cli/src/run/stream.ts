import * as z from "zod/mini";

/** How one process of the host ended its turn. */
export interface Result {
  /** The agent's last message, or the error. */
  text: string;
  failure: "busy" | "full" | "budget" | "other" | undefined;
  /** In US dollars, for the whole session so far. */
  cost: number;
  /** The tools that were refused for want of a permission. */
  denied: string[];
}

export type Message =
  | { type: "response"; tools: string[]; used: number; subagent: boolean }
  | { type: "limited"; until: number }
  | { type: "result"; result: Result };

const [count, text] = [z.nullish(z.number()), z.nullish(z.string())];

const schema = () =>
  z.discriminatedUnion("type", [
    z.object({
      type: z.literal("assistant"),
      parent_tool_use_id: text,
      message: z.object({
        model: text,
        content: z.array(z.object({ type: z.string(), name: text })),
        usage: z.nullish(
          z.object({
            input_tokens: count,
            cache_read_input_tokens: count,
            cache_creation_input_tokens: count,
          }),
        ),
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
      api_error: text,
      api_error_status: count,
      total_cost_usd: count,
      permission_denials: z.nullish(z.array(z.object({ tool_name: z.string() }))),
    }),
  ]);

type Row = z.infer<ReturnType<typeof schema>>;

/** Too many requests, unavailable, overloaded. */
const BUSY = [429, 503, 529];

let built: ReturnType<typeof schema> | undefined;

/** What a line of Claude Code's `stream-json` output means to us, if anything. */
export function messageOf(line: string): Message | undefined {
  built ??= schema();
  let row: Row | undefined;
  try {
    row = built.safeParse(JSON.parse(line)).data;
  } catch {
    return undefined;
  }
  if (row?.type === "rate_limit_event")
    return { type: "limited", until: row.rate_limit_info.resetsAt * 1000 };
  if (row?.type === "result") return { type: "result", result: resultOf(row) };
  // The host reports its own errors as responses of a model called <synthetic>.
  if (!row || row.message.model === "<synthetic>") return undefined;
  return {
    type: "response",
    tools: row.message.content.flatMap(({ type, name }) => (type === "tool_use" && name) || []),
    used: Object.values(row.message.usage ?? {}).reduce((sum: number, tokens) => sum + (tokens ?? 0), 0),
    subagent: !!row.parent_tool_use_id,
  };
}

function resultOf(row: Extract<Row, { type: "result" }>): Result {
  const text = row.result ?? row.errors?.join("; ") ?? row.subtype;
  let failure: Result["failure"];
  if (row.subtype === "error_max_budget_usd") failure = "budget";
  else if (!row.is_error) failure = undefined;
  else if (row.api_error === "prompt_too_long") failure = "full";
  else failure = BUSY.includes(row.api_error_status ?? 0) ? "busy" : "other";
  const denied = new Set(row.permission_denials?.map(({ tool_name }) => tool_name));
  return { text, failure, cost: row.total_cost_usd ?? 0, denied: [...denied] };
}
