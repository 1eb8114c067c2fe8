import { type Activity, estimateTokens } from "@context-guardian/core/internal";
import type { TranscriptFormat } from "../../state/transcript-format.ts";
import { linesBackwards, MAX_ROW, parseRow } from "./lines.ts";

type Of<Type> = Extract<Activity, { type: Type }>;

/** The end of a transcript: the last response, and what has come since. */
export interface Tail {
  /** Absent if none has reported a count since the last compaction. */
  response?: Of<"response">;
  /** The ids of the latest response's tool calls, in order, whether or not it reported a count. */
  calls: string[];
  /** The ids of the calls whose results are part of `tokensSince`. */
  answered: Set<string>;
  /** Estimated tokens of the results, prompts and notes that the count leaves out. */
  tokensSince: number;
  /** Files that the last two responses failed to write. */
  failedWrites: string[];
  /** What the agent said in those responses, last first. */
  replies: string[];
  /** Present if no more than one counted response has followed it. */
  compaction?: Of<"compaction">;
}

const REACH = 64 * 1024 * 1024;
const HUGE_ROW = 1024 * 1024;
/** Hosts cut a result's text far below a huge row's size, so the bulk is an image or data that no model sees. */
const HUGE_ROW_TOKENS = 1600;
/** Behind a proxy that reports zeros, no response has a count, and the whole file must not be searched. */
const MAX_UNCOUNTED = 12;

/** Reads backwards, so its cost does not depend on the size of the file. */
export function readTail(path: string, format: TranscriptFormat): Tail {
  const tail: Tail = { calls: [], answered: new Set(), tokensSince: 0, failedWrites: [], replies: [] };
  const read = format.backwards();
  const failed = new Set<string>();
  const uncounted = new Set<string>();
  // Results lie between the rows of one response, so each counts only once an earlier row shows whose it is.
  let held = { tokens: 0, calls: [] as string[], results: [] as string[] };
  let latest: string | undefined;
  const settle = () => {
    tail.tokensSince += held.tokens;
    for (const id of held.results) tail.answered.add(id);
    held = { tokens: 0, calls: [], results: [] };
  };

  for (const line of linesBackwards(path, REACH)) {
    if (line.length > MAX_ROW || (line.length > HUGE_ROW && !format.mayBeResponse(line.read(2048)))) {
      held.tokens += HUGE_ROW_TOKENS;
      continue;
    }
    for (const activity of read(parseRow(line.read())).reverse()) {
      switch (activity.type) {
        case "prompt":
        case "message":
        case "note":
          held.tokens += estimateTokens(activity.text);
          break;
        case "reply":
          tail.replies.push(activity.text);
          break;
        case "result":
          held.tokens += activity.tokens;
          held.results.push(activity.id);
          if (activity.error !== undefined) failed.add(activity.id);
          break;
        case "call":
          held.calls.unshift(activity.id);
          if (failed.has(activity.id)) tail.failedWrites.push(...(activity.call.edits ?? []));
          break;
        case "compaction":
          if (!tail.response) settle();
          return { ...tail, compaction: activity };
        case "response":
          if (tail.response && activity.id !== tail.response.id) return tail;
          latest ??= activity.id;
          if (activity.id === latest) tail.calls.unshift(...held.calls);
          if (activity.used > 0) tail.response ??= activity;
          settle();
          if (!tail.response && uncounted.add(activity.id).size > MAX_UNCOUNTED) return tail;
      }
    }
  }
  if (!tail.response) settle();
  return tail;
}
