// Reads the output of `codex exec --json`.
import * as z from "zod/mini";
import type { HostCall, HostMessage, TurnResult } from "../../state/headless.ts";

const text = z.nullish(z.string());

const schema = () =>
  z.discriminatedUnion("type", [
    z.object({ type: z.literal("thread.started"), thread_id: z.string() }),
    z.object({
      type: z.enum(["item.started", "item.completed"]),
      item: z.object({
        id: z.string(),
        type: z.string(),
        text,
        status: text,
        command: text,
        tool: text,
        query: text,
        changes: z.nullish(z.array(z.object({ path: z.string() }))),
      }),
    }),
    z.object({ type: z.literal("turn.completed") }),
    z.object({ type: z.literal("turn.failed"), error: z.object({ message: z.string() }) }),
  ]);

type Item = Extract<z.infer<ReturnType<typeof schema>>, { item: unknown }>["item"];

/** Codex gives an error only as a sentence. */
const FAILURES: Array<[TurnResult["failure"], RegExp]> = [
  ["usageLimit", /hit your usage limit/],
  ["full", /ran out of room in the model's context window/],
  [
    "temporary",
    /status:? (?:408|429|5\d\d)\b|high demand|at capacity|rate limit|stream disconnected|connection failed|error sending request|timed out/i,
  ],
];

/** Makes a reader for the rows of one session. */
export function createStreamReader(): (row: unknown) => HostMessage[] {
  const rowSchema = schema();
  // Each process numbers its items from zero.
  let [turn, lastMessage] = [0, ""];
  const announced = new Set<string>();

  function fromItem(item: Item, hasEnded: boolean): HostMessage[] {
    const id = `${turn} ${item.id}`;
    const response = { type: "response" as const, id, text: "", calls: [], subagent: false };
    if (item.type === "agent_message" && hasEnded) {
      lastMessage = item.text ?? "";
      return [{ ...response, text: lastMessage }];
    }
    const call = callOf(id, item);
    if (!call) return [];
    // Some calls are reported only once they have ended.
    const messages: HostMessage[] = announced.has(id) ? [] : [{ ...response, calls: [call] }];
    announced.add(id);
    if (item.status === "declined") messages.push({ type: "denied", id });
    if (hasEnded)
      messages.push({ type: "toolResults", results: [{ id, failed: item.status !== "completed" }] });
    return messages;
  }

  return (line) => {
    const row = rowSchema.safeParse(line).data;
    switch (row?.type) {
      case "thread.started":
        [turn, lastMessage] = [turn + 1, ""];
        return [{ type: "started", session: row.thread_id }];
      case "item.started":
      case "item.completed":
        return fromItem(row.item, row.type === "item.completed");
      case "turn.completed":
        return [resultOf(lastMessage, undefined)];
      case "turn.failed": {
        const { message } = row.error;
        return [resultOf(message, FAILURES.find(([, pattern]) => pattern.test(message))?.[0] ?? "other")];
      }
      default:
        return [];
    }
  };
}

function callOf(id: string, { type, command, changes, tool, query }: Item): HostCall | undefined {
  const editedFiles = changes?.map(({ path }) => path) ?? [];
  if (changes) return { id, tool: "apply_patch", input: editedFiles.join(", "), editedFiles };
  if (command) return { id, tool: "exec_command", input: command, editedFiles };
  return tool || type === "web_search"
    ? { id, tool: tool ?? type, input: query ?? "", editedFiles }
    : undefined;
}

function resultOf(text: string, failure: TurnResult["failure"]): HostMessage {
  const limitedUntil = failure === "usageLimit" ? endOfLimit(text) : undefined;
  return { type: "result", result: { text, failure, limitedUntil, cost: 0, denied: [], background: [] } };
}

/** Reads "Try again at 1:57 PM", which is today, or "at Jan 6th, 2027 12:17 AM". Both are in local time. */
function endOfLimit(message: string): number | undefined {
  const [, day, year, time] = /again at (?:(\w+ \d+)\w\w, (\d{4}) )?(\d+:\d\d [AP]M)/.exec(message) ?? [];
  // The seconds are left out, so the limit may last until the next minute.
  return Date.parse(`${day ? `${day} ${year}` : new Date().toDateString()} ${time}`) + 60_000 || undefined;
}
