import { sessionsOf } from "../chores/sessions.ts";
import { inherit } from "../chores/succession.ts";
import { contextOf, type Guarded } from "../guard/context.ts";
import { amendSession } from "../state/session.ts";
import { forEachRow, linesBackwards } from "../transcript/lines.ts";
import { claudeDialect } from "./rows/index.ts";

const SEARCH = { sessions: 20, bytes: 64 * 1024 * 1024, rowStart: 4096 };

/**
 * Gives a forked session the earlier contexts of its parent. The host copies only the current one, does not
 * name the parent, and writes the copy after SessionStart. So the parent is found later, by a response's id.
 */
export async function inheritIfForked(guarded: Guarded): Promise<void> {
  const { system, session, agent } = guarded;
  const response = !agent && session.forkedAt && firstResponseIn(session.transcript);
  if (!response) return;
  const others = (await sessionsOf(system, session.project)).filter(
    ({ id, forkedAt }) => id !== session.id && !forkedAt,
  );
  const parent = others.slice(0, SEARCH.sessions).find(({ transcript }) => holds(transcript, response));
  if (parent) await inherit(await contextOf(system, parent), guarded, session.forkedAt);
  await amendSession(system, session, { forkedAt: undefined });
}

function firstResponseIn(transcript: string): string | undefined {
  const { activitiesOf } = claudeDialect(false);
  let id: string | undefined;
  forEachRow(transcript, 0, (row) => {
    id = activitiesOf(row).find((activity) => activity.type === "response")?.id;
    return id && "stop";
  });
  return id;
}

function holds(transcript: string, response: string): boolean {
  for (const line of linesBackwards(transcript, SEARCH.bytes)) {
    if (line.read(SEARCH.rowStart).includes(`"${response}"`)) return true;
  }
  return false;
}
