import {
  CorruptError,
  INITIAL_SNAPSHOT,
  memoryStore,
  type Policy,
  parseSnapshot,
  type Snapshot,
  snapshotAfterContexts,
} from "@context-guardian/core/internal";
import { loadPolicy } from "../config/load.ts";
import { join } from "../runtime/path.ts";
import type { System } from "../runtime/system.ts";
import { stateStore } from "../stores/file.ts";
import { contextKey, findProject, sessionsDir } from "../stores/paths.ts";
import type { AgentContext, Host } from "./context.ts";
import { findRepository } from "./repository.ts";
import { type Session, sessionFile, updateSession } from "./session.ts";

/** The session and agent that a host's event is about. */
export interface Address {
  session: string;
  agent?: string;
  cwd: string;
  /** The main agent's transcript. */
  transcript: string;
  /** The subagent's transcript, on hosts where its path cannot be worked out. */
  agentTranscript?: string;
  pid?: number;
}

/** Opens the context that an event is about, and stores its session if that is new. */
export async function openContext(system: System, host: Host, address: Address): Promise<AgentContext> {
  const { session: id, agent, transcript, agentTranscript, pid } = address;
  // Process ids are reused, most of all in containers, so the start time is stored too.
  const hostProcess = () => ({ pid, processStart: pid ? system.processes?.startOf(pid) : undefined });
  const file = sessionFile(system, id);
  let session = await file.read();
  if (!session) {
    const fresh = { ...(await newSession(system, host, address)), ...hostProcess() };
    fresh.repository = await findRepository(system, fresh.project).catch(system.log);
    session = await file.change((current) => current ?? fresh);
  } else if ((transcript && session.transcript !== transcript) || (pid && session.pid !== pid)) {
    await updateSession(system, session, {
      transcript: transcript || session.transcript,
      ...(pid && hostProcess()),
    });
  }
  if (agent && agentTranscript !== undefined && session.agentTranscripts?.[agent] !== agentTranscript) {
    await updateSession(system, session, (current) => ({
      agentTranscripts: { ...current.agentTranscripts, [agent]: agentTranscript },
    }));
  }
  return loadContext(system, host, session, agent);
}

/** Like `openContext`, but it writes nothing. */
export async function readContext(system: System, host: Host, address: Address): Promise<AgentContext> {
  const stored = await sessionFile(system, address.session).read();
  return loadContext(system, host, stored ?? (await newSession(system, host, address)), address.agent);
}

async function newSession(
  system: System,
  host: Host,
  { session: id, cwd, transcript }: Address,
): Promise<Session> {
  const project = await findProject(system, cwd);
  return { version: 1, id, host: host.name, project, cwd, transcript, limits: {} };
}

export async function loadContext(
  system: System,
  host: Host,
  session: Session,
  agent?: string,
): Promise<AgentContext> {
  const key = contextKey(session.id, agent);
  const dir = join(sessionsDir(system), key);
  const store = stateStore(system);
  const [{ policy, mistakes }, stored] = await Promise.all([
    loadPolicy(system, session.project),
    store.read(key, "snapshot"),
  ]);
  return {
    system,
    host,
    store,
    session,
    agent,
    key,
    dir,
    mistakes,
    warnings: [],
    policy: policyFor(
      { ...policy, rotatesAt: host.abilities.rotates === "atStep" ? "step" : "turnEnd" },
      system,
      session,
      agent,
    ),
    snapshot: await recoverSnapshot(system, dir, stored),
  };
}

/** The context of another session, such as the one whose work `context` goes on with. */
export function loadRelatedContext({ system, host }: AgentContext, session: Session): Promise<AgentContext> {
  return loadContext(system, session.host === host.name ? host : unreadableHost(session.host, host), session);
}

/** A hook has no code for other hosts. It uses what is stored of their sessions, which `resume` has brought up to date. */
function unreadableHost(name: string, { abilities }: Host): Host {
  return {
    name,
    abilities,
    measure: () => Promise.reject(new Error(`A session of ${name} cannot be measured from here`)),
    activitiesSince: async (_, cursor) => cursor,
  };
}

/** A context for a session that we never saw, or cannot store. It writes nothing. */
export async function unstoredContext(
  system: System,
  host: Host,
  cwd: string,
  transcript: string,
): Promise<AgentContext> {
  const session = await newSession(system, host, { session: "", cwd, transcript });
  const config = await loadPolicy(system, session.project);
  return {
    system,
    host,
    session,
    ...config,
    warnings: [],
    store: memoryStore(),
    agent: undefined,
    key: "",
    dir: "",
    snapshot: INITIAL_SNAPSHOT,
  };
}

export function isUnstored({ session }: AgentContext): boolean {
  return session.id === "";
}

/** Whether `context-guardian run` started this session. A session that the agent starts inherits the variable, but has another id. */
export function isStartedByRun({ env }: System, session: Session): boolean {
  return env.CONTEXT_GUARDIAN_RUN === session.id;
}

function policyFor(policy: Policy, system: System, session: Session, agent: string | undefined): Policy {
  const own = session.muted ? { ...policy, enabled: false } : policy;
  if (agent) return { ...own, afterHandoff: "continue", nudges: { ...own.nudges, when: "never" } };
  // `run` has bounds of its own.
  return isStartedByRun(system, session) ? { ...own, afterHandoff: "rotate", maxRotations: Infinity } : own;
}

/** Parses a stored snapshot. A corrupt one is replaced by a new one that will not reuse a handoff's file name. */
export async function recoverSnapshot(
  system: System,
  dir: string,
  stored: string | undefined,
): Promise<Snapshot> {
  try {
    return stored === undefined ? INITIAL_SNAPSHOT : parseSnapshot(stored);
  } catch (error) {
    if (!(error instanceof CorruptError)) throw error;
    await system.log(new CorruptError(`${dir}: ${error.message}; starting it afresh`));
    // Handoffs may be kept in the project instead, so the restored records are counted too.
    const numbers = (await system.list(dir)).map((name) =>
      Number(/^(?:handoff|restored)-(\d+)\.md$/.exec(name)?.[1] ?? 0),
    );
    return snapshotAfterContexts(Math.max(0, ...numbers));
  }
}
