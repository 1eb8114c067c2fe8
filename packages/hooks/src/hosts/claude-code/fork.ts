import { copyEarlierWork } from "../../pipeline/carry-over.ts";
import { type AgentContext, loadContext } from "../../sessions/context.ts";
import { sessionsOf } from "../../sessions/list.ts";
import { updateSession } from "../../sessions/session.ts";
import { forEachRow, linesBackwards } from "../../transcript/lines.ts";
import { claudeFormat } from "./rows/index.ts";

const SEARCH = { sessions: 20, bytes: 64 * 1024 * 1024, rowStart: 4096 };

/**
 * Gives a forked session the earlier contexts of its parent. The host copies only the current one, does not
 * name the parent, and writes the copy after SessionStart. So the parent is found later, by a response's id.
 */
export async function inheritIfForked(context: AgentContext): Promise<void> {
  const { system, session, agent } = context;
  const response = !agent && session.forkedAt && firstResponseIn(session.transcript);
  if (!response) return;
  const others = (await sessionsOf(system, session.project)).filter(
    ({ id, forkedAt }) => id !== session.id && !forkedAt,
  );
  const parent = others.slice(0, SEARCH.sessions).find(({ transcript }) => holds(transcript, response));
  if (parent) await copyEarlierWork(await loadContext(system, parent), context, session.forkedAt);
  await updateSession(system, session, { forkedAt: undefined });
}

function firstResponseIn(transcript: string): string | undefined {
  const { activitiesOf } = claudeFormat(false);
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
