import type { AgentContext } from "../../state/context.ts";
import { type Session, updateSession } from "../../state/session.ts";

/**
 * The session that /clear left. One Codex server runs every terminal's sessions, and
 * ends a cleared one only a minute later, so that one is known only if no other was open in the project.
 */
export async function findClearedSession(
  { system, session }: AgentContext,
  candidates: Session[],
): Promise<Session | undefined> {
  // This event waits for the first prompt, but a version 7 UUID opens with the time at which it was made.
  const clearedAt = Number.parseInt(session.id.replace("-", "").slice(0, 12), 16);
  const [previous, ...others] = candidates.filter(
    ({ project, pid, resumed, ended }) =>
      project === session.project &&
      pid &&
      pid === session.pid &&
      !resumed &&
      (!ended || ended.at > clearedAt),
  );
  if (!previous || others.length) return undefined;
  await updateSession(system, previous, { ended: { at: clearedAt, reason: "clear" } });
  return previous;
}
