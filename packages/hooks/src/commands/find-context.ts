import { oneLine } from "@context-guardian/core/internal";
import { forEachRow } from "../pipeline/transcript/lines.ts";
import { resolve } from "../runtime/path.ts";
import { findProject } from "../runtime/project.ts";
import type { System } from "../runtime/system.ts";
import type { AgentContext, Host } from "../state/context.ts";
import { sessionsOf, sessionsStartingWith } from "../state/list.ts";
import { isLive, type ListedSession } from "../state/liveness.ts";
import { loadContext, unstoredContext } from "../state/open-context.ts";
import type { Session } from "../state/session.ts";
import { IMPORTED, readSession } from "../state/session.ts";

/** How a command names the context that it is about. With nothing given, the current one is meant. */
export interface SessionChoice {
  session?: string;
  agent?: string;
  transcript?: string;
  host?: string;
}

export async function findContext(
  system: System,
  hosts: Host[],
  cwd: string,
  choice: SessionChoice,
): Promise<AgentContext> {
  if (choice.transcript) return (await transcriptOpener(system, hosts, cwd))(choice.transcript);
  const session = await findSession(system, hosts, cwd, choice);
  if (session) return loadSessionContext(system, hosts, session, choice.agent);
  throw new Error(
    "No guarded session has run in this project. Start one, or name one with --session or --transcript.",
  );
}

export async function findSession(
  system: System,
  hosts: Host[],
  cwd: string,
  choice: SessionChoice,
): Promise<Session | undefined> {
  const named = choice.session;
  if (named)
    return (
      (await readSession(system, named)) ?? findByIdPrefix(await sessionsStartingWith(system, named), named)
    );
  const runningIn = hosts
    .map(({ variables }) => variables.session && system.env[variables.session])
    .find(Boolean);
  const current = runningIn && !choice.host ? await readSession(system, runningIn) : undefined;
  if (current) return current;

  const project = await findProject(system, cwd);
  const all = await sessionsOf(system, project);
  const sessions = all.filter(({ host }) => host === (choice.host ?? host));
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

/** Opens the session that wrote a transcript or, if we never saw it, a context that stores nothing. */
export async function transcriptOpener(
  system: System,
  hosts: Host[],
  cwd: string,
): Promise<(transcript: string) => Promise<AgentContext>> {
  // A known session is read through its journal, which has its pins and handoffs.
  const known = new Map<string | undefined, Session>();
  for (const session of (await sessionsOf(system)).reverse())
    known.set(await system.realPath(session.transcript).catch(() => undefined), session);

  return async (given) => {
    const transcript = resolve(cwd, given);
    const real = (await system.realPath(transcript)) ?? transcript;
    const file = await system.stat(real);
    if (file?.kind !== "file")
      throw new Error(`${transcript}: ${file ? "not a regular file" : "no such file"}`);
    const session = known.get(real);
    if (session) return loadSessionContext(system, hosts, session);

    const host = hostOfTranscript(hosts, transcript);
    if (!host)
      throw new Error(
        `${transcript}: no row in it is from ${hosts.flatMap((each) => (each.transcript ? each.name : [])).join(" or ")}`,
      );
    return unstoredContext(system, host, cwd, transcript);
  };
}

/** The host that wrote a transcript, told by its first rows. */
function hostOfTranscript(hosts: Host[], path: string): Host | undefined {
  let found: Host | undefined;
  forEachRow(path, 0, (row) => {
    found = hosts.find((host) => host.transcript?.recognises(row));
    return found ? "stop" : undefined;
  });
  return found;
}

export function hostNamed(hosts: Host[], name: string): Host {
  const host = hosts.find((each) => each.name === name);
  if (!host) throw new Error(`Unknown host "${name}"; known: ${hosts.map((each) => each.name).join(", ")}`);
  return host;
}

/** The context of a stored session of any of `hosts`, wherever it is kept. */
export async function loadSessionContext(
  system: System,
  hosts: Host[],
  session: Session,
  agent?: string,
): Promise<AgentContext> {
  // An imported task has no conversation to read, so any host serves.
  const host = (session.host === IMPORTED && hosts[0]) || hostNamed(hosts, session.host);
  return loadContext(system, host, session, agent);
}
