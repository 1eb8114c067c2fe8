import { forEachRow, linesBackwards } from "../../pipeline/transcript/lines.ts";
import type { AgentContext } from "../../state/context.ts";
import { sessionsOf } from "../../state/list.ts";
import type { Session } from "../../state/session.ts";
import { claudeFormat } from "./rows/index.ts";

const SEARCH = { sessions: 20, bytes: 64 * 1024 * 1024, rowStart: 4096 };

/**
 * The host does not name a fork's parent, and copies the parent's current context only after SessionStart.
 * So the parent is found later, as the session whose transcript has the fork's first response.
 */
export async function findForkParent({
  system,
  session,
}: AgentContext): Promise<Session | "unknownYet" | undefined> {
  const response = firstResponseIn(session.transcript);
  if (!response) return "unknownYet";
  const others = (await sessionsOf(system, session.project)).filter(
    ({ id, forkedAt }) => id !== session.id && !forkedAt,
  );
  return others.slice(0, SEARCH.sessions).find(({ transcript }) => holds(transcript, response));
}

function firstResponseIn(transcript: string): string | undefined {
  const read = claudeFormat(false).forwards(transcript);
  let id: string | undefined;
  forEachRow(transcript, 0, (row) => {
    id = read(row).find((activity) => activity.type === "response")?.id;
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
