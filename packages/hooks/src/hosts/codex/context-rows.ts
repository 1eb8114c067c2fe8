import { type Line, linesBackwards, parseRow } from "../../pipeline/transcript/lines.ts";
import { earlierParts } from "./rows/history.ts";
import { type Row, responseItem, textOf } from "./rows/shapes.ts";

// What only the rows of the whole present context can tell. Most of them are judged by their start alone.

const REACH = 64 * 1024 * 1024;
/** Holds a row's type and role, or the start of its text. */
const ROW_START = 400;

/** From the last row back to the latest compaction, which may lie in the file that a fork or a rewind went on from. */
function* rowsOfContext(path: string): Generator<{ start: string; line: Line }> {
  function* lines() {
    yield* linesBackwards(path, REACH);
    for (const part of earlierParts(path).reverse()) yield* linesBackwards(part.path, REACH, part.end);
  }
  for (const line of lines()) {
    const start = line.read(ROW_START);
    yield { start, line };
    if (hasType(start, "compacted")) return;
  }
}

function hasType(start: string, type: string): boolean {
  return start.includes(`"type":"${type}"`);
}

/**
 * The encrypted reasoning of earlier turns, which Codex adds to the provider's count. Undefined if the count
 * includes it already, as newer versions say that it does for most models.
 */
export function earlierReasoning(path: string): number | undefined {
  let [tokens, isEarlierTurn, hasCount] = [0, false, false];
  for (const { start, line } of rowsOfContext(path)) {
    if (!hasCount && hasType(start, "token_count")) {
      const row = line.read();
      if (row.includes('"last_usage_includes_reasoning":true')) return undefined;
      hasCount = row.includes('"last_token_usage"');
    } else if (!isEarlierTurn) isEarlierTurn = opensTurn(start, line);
    else if (hasType(start, "reasoning")) tokens += reasoningTokens(line);
  }
  return tokens;
}

/** Codex also writes in the user's role, always within a tag. A subagent's turn opens with its parent's message. */
function opensTurn(start: string, line: Line): boolean {
  if (!hasType(start, "response_item")) return false;
  if (!start.includes('"role":"user"')) return hasType(start, "agent_message");
  const item = responseItem.safeParse((parseRow(line.read()) as Row | undefined)?.payload).data;
  const kinds = item?.internal_chat_message_metadata_passthrough?.content_item_kinds;
  return kinds ? kinds.some((kind) => kind.startsWith("user.")) : !textOf(item?.content).startsWith("<");
}

/** Codex's own estimate: the decoded bytes, less 650, at four to a token. */
function reasoningTokens(line: Line): number {
  const encrypted = (parseRow(line.read()) as Row | undefined)?.payload?.encrypted_content;
  return typeof encrypted === "string" ? Math.max(0, Math.ceil((encrypted.length * 0.75 - 650) / 4)) : 0;
}

/**
 * With the feature `token_budget`, Codex itself tells the agent to save notes and to start a new context.
 * `asking` means that it has done so in this context.
 */
export function tokenBudget(path: string): "off" | "on" | "asking" {
  for (const { start, line } of rowsOfContext(path)) {
    if (start.includes('"role":"developer"') && start.includes('"text":"<context_window_reminder>'))
      return "asking";
    if (!hasType(start, "world_state")) continue;
    // All but the first of these rows hold only what has changed.
    const { full, state } = (parseRow(line.read()) as Row | undefined)?.payload ?? {};
    const { context_window } = (state ?? {}) as { context_window?: unknown };
    if (full || context_window !== undefined) return context_window ? "on" : "off";
  }
  return "off";
}

/** Whether the model has answered in the present turn. */
export function isMidTurn(path: string): boolean {
  return !isLaterThanAnswer(path, "task_started");
}

/** Whether the model has not been asked anything since a compaction. */
export function endsInCompaction(path: string): boolean {
  return isLaterThanAnswer(path, "compacted");
}

function isLaterThanAnswer(path: string, type: string): boolean {
  for (const { start } of rowsOfContext(path)) {
    if (hasType(start, type)) return true;
    if (/"role":"assistant"|"type":"\w+_call"/.test(start)) return false;
  }
  return false;
}
