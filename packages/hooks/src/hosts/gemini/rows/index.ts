import type { Activity } from "@context-guardian/core/internal";
import type { RowReader, TranscriptFormat } from "../../../transcript/format.ts";
import { fromModel } from "./model.ts";
import { type Row, timeOf } from "./shapes.ts";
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
  /** The ids of the prompts that the host can still take back, the copies among them. */
  let prompts: Array<string | undefined> = [];
  /** Edits have no time of their own. */
  let at = 0;

  /** The journal knows a copied prompt only by its first id, so this counts prompts where it can. */
  function rewindTo(id: string): Activity {
    const index = prompts.indexOf(id);
    const turns = index < 0 ? 0 : prompts.splice(index).length;
    return { type: "rewind", at, to: id, ...(turns && { turns }) };
  }

  function fromUserRow(row: Row): Activity[] {
    const activities = fromUser(row, at);
    const type = activities[0]?.type;
    if (type === "compaction") [isCopying, prompts] = [true, []];
    if (type !== "prompt") return isCopying && type !== "compaction" ? [] : activities;
    prompts.push(row.id);
    return isCopying ? [] : [{ type: "turn", at, id: row.id ?? `${at}` }, ...activities];
  }

  function fromEdit(row: Row): Activity[] {
    const endsCopying = isCopying;
    isCopying = false;
    if (typeof row.$rewindTo === "string") return [rewindTo(row.$rewindTo)];
    // Esc before the answer removes the prompt. A compression removes all that it has summarised.
    const [removed, last] = [row.$patch?.removeIds, prompts.at(-1)];
    const isTakenBack = !endsCopying && last && Array.isArray(removed) && removed.includes(last);
    return isTakenBack ? [rewindTo(last)] : compressionIn(row);
  }

  return (value) => {
    const row = (value ?? {}) as Row;
    at = timeOf(row) || at;
    if (!row.type) return fromEdit(row);
    if (row.type === "user") return fromUserRow(row);
    if (row.type === "gemini") return isCopying ? [] : fromModel(row, at, stages);
    return row.type === "info" && row.content === "Request cancelled." ? [{ type: "interrupt", at }] : [];
  };
}
