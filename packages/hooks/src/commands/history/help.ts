import {
  type Call,
  estimateTokens,
  oneLine,
  partsOfRecord,
  RECALL_OPENING,
  TAG,
} from "@context-guardian/core/internal";

// What the guardian gave an agent, as far as its conversation shows.

/** A record that was put back. */
export interface Restoration {
  /** Such as "prompts" and "handoff". */
  parts: string[];
  /** Estimated. Undefined where only the record's headings were kept. */
  tokens?: number;
}

export interface Recall {
  /** What was asked for. Undefined if no tool call shows it, as when the user ran the skill. */
  query?: string;
  found: boolean;
}

/** Whatever names our tool, skill or command in a call, up to its arguments. */
const RECALL_CALL = /^(?:\S*[_:.])?recall\b|context-guardian(?:\.cjs["']?)?[ :]recall\b/;

export function restorationOf(record: string): Restoration {
  return { parts: partsOfRecord(record), tokens: record.includes(TAG) ? estimateTokens(record) : undefined };
}

/** Undefined unless `answer` is one of recall's. */
export function recallOf(answer: string, call: Call | undefined): Recall | undefined {
  if (!answer.includes(RECALL_OPENING)) return undefined;
  const line = call?.command ?? `${call?.tool} ${call?.input ?? ""}`;
  const named = RECALL_CALL.exec(line);
  return {
    query: named ? oneLine(line.slice(named.index + named[0].length), 60) : undefined,
    found: !answer.includes(`${RECALL_OPENING} no match`),
  };
}
