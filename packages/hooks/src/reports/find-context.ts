import { INITIAL_SNAPSHOT, memoryStore, oneLine } from "@context-guardian/core/internal";
import { loadPolicy } from "../config/load.ts";
import { HOSTS, hostOfTranscript } from "../hosts/index.ts";
import { resolve } from "../runtime/path.ts";
import type { System } from "../runtime/system.ts";
import { type AgentContext, loadContext } from "../sessions/context.ts";
import { isLive, type ListedSession, sessionsOf } from "../sessions/list.ts";
import { type Session, sessionFile } from "../sessions/session.ts";
import { findProject } from "../stores/paths.ts";

/** How a command names the context that it is about. With nothing given, the current one is meant. */
export interface SessionChoice {
  session?: string;
  agent?: string;
  transcript?: string;
  host?: string;
}

export async function findContext(
  system: System,
  cwd: string,
  subject: SessionChoice,
): Promise<AgentContext> {
  if (subject.transcript) return transcriptContext(system, cwd, resolve(cwd, subject.transcript));
  const session = await findSession(system, cwd, subject);
  if (session) return loadContext(system, session, subject.agent);
  throw new Error(
    "No guarded session has run in this project. Start one, or name one with --session or --transcript.",
  );
}

export async function findSession(
  system: System,
  cwd: string,
  subject: SessionChoice,
): Promise<Session | undefined> {
  if (subject.session)
    return (
      (await sessionFile(system, subject.session).read()) ??
      findByIdPrefix(await sessionsOf(system), subject.session)
    );
  const own = system.env.CLAUDE_CODE_SESSION_ID ?? system.env.CODEX_SESSION_ID;
  const current = own && !subject.host ? await sessionFile(system, own).read() : undefined;
  if (current) return current;

  const all = await sessionsOf(system, await findProject(system, cwd));
  const sessions = all.filter(({ host }) => host === (subject.host ?? host));
  const live = sessions.filter((session) => session.pid && isLive(system, session));
  if (live.length > 1)
    throw new Error(`Several sessions are running here. Name one with --session: ${idsOf(live)}`);
  return live[0] ?? sessions[0];
}

/** The one session whose id starts with `prefix`. */
export function findByIdPrefix<Listed extends ListedSession>(sessions: Listed[], prefix: string): Listed {
  const matches = sessions.filter(({ id }) => id.startsWith(prefix));
  const only = matches.length === 1 ? matches[0] : matches.find(({ id }) => id === prefix);
  if (only) return only;
  const name = JSON.stringify(oneLine(prefix, 80));
  throw new Error(
    matches.length ? `${name} could be any of ${idsOf(matches)}` : `There is no session ${name}.`,
  );
}

function idsOf(sessions: Session[]): string {
  return sessions.map(({ id }) => oneLine(id, 80)).join(", ");
}

/** The session that wrote a transcript or, if we never saw it, a stand-in that stores nothing. */
async function transcriptContext(system: System, cwd: string, transcript: string): Promise<AgentContext> {
  const file = await system.stat((await system.realPath(transcript)) ?? transcript);
  if (file?.kind !== "file")
    throw new Error(`${transcript}: ${file ? "not a regular file" : "no such file"}`);
  const known = (await sessionsOf(system)).find((session) => resolve(session.transcript) === transcript);
  if (known) return loadContext(system, known);

  const host = hostOfTranscript(transcript);
  if (!host)
    throw new Error(`${transcript}: no row in it is from ${HOSTS.map(({ name }) => name).join(" or ")}`);
  return unstoredContext(system, cwd, host.name, transcript);
}

export async function unstoredContext(
  system: System,
  cwd: string,
  host: string,
  transcript: string,
): Promise<AgentContext> {
  const project = await findProject(system, cwd);
  const session: Session = { version: 1, id: "", host, project, cwd, transcript, limits: {} };
  const resolved = await loadPolicy(system, project);
  return {
    system,
    session,
    ...resolved,
    store: memoryStore(),
    agent: undefined,
    key: "",
    dir: "",
    snapshot: INITIAL_SNAPSHOT,
  };
}

/** Whether the context stands in for a session that the guardian never saw. */
export function isUnstored({ session }: AgentContext): boolean {
  return session.id === "";
}
