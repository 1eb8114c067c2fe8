import { type Activity, TAG } from "@context-guardian/core/internal";

/** Enough of any row to choose its schema. Rows with no type are edits to earlier ones, or the header. */
export interface Row {
  id?: string;
  type?: unknown;
  timestamp?: unknown;
  content?: unknown;
  projectHash?: unknown;
  $rewindTo?: unknown;
  $patch?: { removeIds?: unknown };
  $set?: { messages?: unknown; lastUpdated?: unknown };
}

/** Our messages among what hooks have added to a result or a prompt. */
export function notesIn(added: string, at: number): Array<Extract<Activity, { type: "note" }>> {
  return [...added.matchAll(/<hook_context>([^<]*)<\/hook_context>/g)].flatMap(([, text]) =>
    text?.startsWith(TAG) ? { type: "note", at, text } : [],
  );
}

export function unreadable(at: number): Activity {
  return { type: "unreadable", at, what: "messages in the transcript of this version of Gemini CLI" };
}
