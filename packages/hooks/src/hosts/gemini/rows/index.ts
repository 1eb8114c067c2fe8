import type { Activity } from "@context-guardian/core/internal";
import { timeOf } from "../../../pipeline/transcript/fields.ts";
import type { RowReader, TranscriptFormat } from "../../../state/transcript-format.ts";
import { fromModel } from "./model.ts";
import type { Row } from "./shapes.ts";
import { compressionIn, fromUser } from "./user.ts";

export function isGeminiRow(value: unknown): boolean {
  const { type, projectHash } = (value ?? {}) as Row;
  return type === "gemini" || typeof projectHash === "string";
}

export const geminiFormat: TranscriptFormat = {
  name: "Gemini CLI",
  mayBeResponse: (start) => /"type": ?"gemini"/.test(start),
  forwards,
  backwards: () => (value) => {
    const row = (value ?? {}) as Row;
    if (row.type === "gemini") return fromModel(row, timeOf(row));
    return row.type === "user" ? fromUser(row, timeOf(row)) : compressionIn(row);
  },
};

function forwards(): RowReader {
  const stages = new Map<string, "called" | "ended">();
  /** A compression writes its summary, then the messages that it keeps under new ids, then an edit. */
  let isCopying = false;
  /** The rows that the host can still take back, the copies among them. */
  let rows: Array<{ id?: string; isPrompt?: boolean }> = [];
  let lastMessage: string | undefined;
  /** Edits have no time of their own. */
  let at = 0;

  /**
   * The first row to go may be a notice, which the journal does not hold, or a prompt's copy, which it knows by
   * another id. So this names the first prompt that goes, and counts the prompts too.
   */
  function rewindTo(id: string): Activity {
    const index = rows.findIndex((row) => row.id === id);
    const prompts = index < 0 ? [] : rows.splice(index).filter(({ isPrompt }) => isPrompt);
    return { type: "rewind", at, to: prompts[0]?.id ?? id, turns: prompts.length };
  }

  function fromUserRow(row: Row): Activity[] {
    const activities = fromUser(row, at);
    const type = activities[0]?.type;
    rows.push({ id: row.id, isPrompt: type === "prompt" });
    if (type === "compaction") [isCopying, rows] = [true, []];
    else if (isCopying) return [];
    return type === "prompt" ? [{ type: "turn", at, id: row.id ?? `${at}` }, ...activities] : activities;
  }

  function fromEdit(row: Row): Activity[] {
    const endsCopying = isCopying;
    isCopying = false;
    if (typeof row.$rewindTo === "string") return [rewindTo(row.$rewindTo)];
    // Esc removes the last prompt and all after it. A compression also removes rows, and so does a resume, which
    // drops any prompt that opens with hook context but keeps the rest of its turn.
    const removed = !endsCopying && Array.isArray(row.$patch?.removeIds) ? row.$patch.removeIds : [];
    const prompt = removed.includes(lastMessage) && rows.findLast(({ isPrompt }) => isPrompt)?.id;
    return prompt && removed.includes(prompt) ? [rewindTo(prompt)] : compressionIn(row);
  }

  return (value) => {
    const row = (value ?? {}) as Row;
    at = timeOf(row) || at;
    if (!row.type) return fromEdit(row);
    if (row.type === "user" || row.type === "gemini") lastMessage = row.id;
    if (row.type === "user") return fromUserRow(row);
    // Only the terminal interface writes errors down, those of slash commands among them.
    if (row.type === "error" && `${row.content}`.includes("API Error"))
      return [{ type: "apiError", at, text: `${row.content}` }];
    if (row.type === "info") rows.push({ id: row.id });
    if (row.type === "gemini") return isCopying ? [] : fromModel(row, at, stages);
    return row.type === "info" && row.content === "Request cancelled." ? [{ type: "interrupt", at }] : [];
  };
}
