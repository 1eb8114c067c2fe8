import { readdirSync } from "node:fs";
import type { Activity } from "@context-guardian/core/internal";
import * as z from "zod/mini";
import { forEachRow } from "../../../pipeline/transcript/lines.ts";
import { basename, dirname, join } from "../../../runtime/path.ts";
import type { EarlierPart } from "../../../state/transcript-format.ts";
import type { Row } from "./shapes.ts";

// From about 0.150, a rewind or a fork starts a new file. Its header names the earlier file, and the row of it
// from which the conversation goes on. A file's own id ends its name.

const MAX_PARTS = 200;

const header = () =>
  z.object({
    history_base: z.object({
      thread_id: z.string(),
      end_ordinal_exclusive: z.number(),
      end_byte_offset: z.number(),
    }),
  });

function baseOf(row: Row | undefined): z.infer<ReturnType<typeof header>>["history_base"] | undefined {
  return row?.payload?.history_base ? header().safeParse(row.payload).data?.history_base : undefined;
}

export function earlierParts(path: string): EarlierPart[] {
  const parts: EarlierPart[] = [];
  // The files lie in sessions/YEAR/MONTH/DAY.
  const sessions = dirname(dirname(dirname(dirname(path))));
  let names: string[] | undefined;
  for (let base = baseOf(rowAt(path, 0)); base && parts.length < MAX_PARTS; ) {
    names ??=
      basename(sessions) === "sessions" ? readdirSync(sessions, { recursive: true, encoding: "utf8" }) : [];
    const ending = `${base.thread_id}.jsonl`;
    const name = names.find((name) => name.endsWith(ending));
    if (!name) break;
    parts.unshift({ path: join(sessions, name), end: base.end_byte_offset });
    base = baseOf(rowAt(join(sessions, name), 0));
  }
  return parts;
}

/** The row that starts at this byte. */
export function rowAt(path: string, offset: number): Row | undefined {
  let found: Row | undefined;
  forEachRow(path, offset, (row) => {
    found = (row ?? undefined) as Row | undefined;
    return "stop";
  });
  return found;
}

/** Names each turn's parent by its place, so that a new file's header takes back the turn that stood there. */
export function turnStartedBy(row: Row, path: string, at: number): Activity[] {
  const { type, ordinal, payload } = row;
  if (ordinal === undefined || (type !== "session_meta" && payload?.type !== "task_started")) return [];
  const file = basename(path).slice(-42, -6);
  if (type !== "session_meta")
    return [{ type: "turn", at, id: `${file} ${ordinal}`, parent: `${file} ${ordinal}` }];
  const base = baseOf(row);
  // A rewind to the first prompt leaves nothing to go on from.
  const parent = base ? `${base.thread_id} ${base.end_ordinal_exclusive}` : `${payload?.id} start`;
  return [{ type: "turn", at, id: `${file} header`, parent }];
}
