import { statSync } from "node:fs";
import {
  type AgentContext,
  type History,
  HOSTS,
  hasSteps,
  historyOf,
  hostNamed,
  isUnstored,
  loadSessionContext,
  type System,
  sessionDir,
  sessionsOf,
  unstoredContext,
} from "@context-guardian/hooks/internal";
import { type Finding, fail, ok, warn } from "../finding.ts";
import type { Installer } from "../installer.ts";

const CHECK = "Sessions";
const RECENT = 7 * 24 * 60 * 60_000;
/** Each one's whole transcript is read. */
const MOST_SESSIONS = 5;

export interface RecentSession {
  context: AgentContext;
  /** From when it counts: it was to be guarded by then, and that is no longer ago than a week. */
  since: number;
  activeAt: number;
  history: History | Error;
}

/** The host's latest sessions, latest first, with those of this folder in which no hook ran. */
export async function recentSessions(system: System, installer: Installer): Promise<RecentSession[]> {
  const host = hostNamed(HOSTS, installer.name);
  const earliest = Date.now() - RECENT;
  const found: RecentSession[] = [];
  const add = async (context: AgentContext, since: number, activeAt: number) => {
    const history = await historyOf([context]).catch((error: Error) => error);
    found.push({ context, since: Math.max(since, earliest), activeAt, history });
  };

  const sessions = (await sessionsOf(system)).filter((session) => session.host === host.name);
  const seen = sessions.filter(({ activeAt, muted }) => !muted && activeAt > earliest);
  for (const session of seen.slice(0, MOST_SESSIONS)) {
    const context = await loadSessionContext(system, HOSTS, session);
    await add(context, statSync(sessionDir(context.system, session.id)).birthtimeMs, session.activeAt);
  }

  const { since = 0, files = [] } = installer.transcriptsSinceInstall?.() ?? {};
  const unseen = files.filter(
    ({ path, at }) => at > earliest && !sessions.some(({ id }) => path.includes(id)),
  );
  for (const { path, at } of unseen.slice(0, MOST_SESSIONS))
    await add(await unstoredContext(system, host, process.cwd(), path), since, at);
  return found.sort((one, other) => other.activeAt - one.activeAt);
}

/** Judges the latest session in which the model answered. The cause of an earlier fault may have been mended. */
export function checkLatestSession(sessions: RecentSession[]): Finding {
  for (const { context, history } of sessions) {
    const name = nameOf(context);
    const update =
      "Until that is mended, little can be put back after a reset. Try a newer context-guardian.";
    if (history instanceof Error) return fail(CHECK, `${name} cannot be read: ${history.message}`, update);
    if (history.unreadable)
      return fail(CHECK, `part of ${name} was not understood: ${history.unreadable}`, update);
    if (history.missingSessions) {
      const fix =
        "Unless you deleted it, see that the host saves its sessions. Prompts are put back from there.";
      return warn(CHECK, `the host has no transcript of ${name}`, fix);
    }
    if (!hasSteps(history.contexts)) continue;
    if (!isUnstored(context)) return ok(CHECK, "the hooks ran in the latest, and its transcript can be read");
    return warn(CHECK, `no hook ran in the latest, ${name}`, START_WITH_HOOKS);
  }
  return ok(CHECK, "none lately");
}

export const START_WITH_HOOKS =
  "Start a new session, with Node on the host's PATH and without a flag that turns hooks off.";

export function nameOf(context: AgentContext): string {
  return isUnstored(context) ? context.session.transcript : `session ${context.session.id}`;
}
