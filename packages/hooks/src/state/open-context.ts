import type { JournalHead } from "@context-guardian/core/internal";
import {
  CorruptError,
  digestOf,
  INITIAL_SNAPSHOT,
  memoryStore,
  openHead,
  type Policy,
  parseSnapshot,
  resetsIn,
  type Snapshot,
  snapshotAfterContexts,
} from "@context-guardian/core/internal";
import { loadPolicy } from "../runtime/config.ts";
import { basename, dirname, join } from "../runtime/path.ts";
import { findProject, findRepository } from "../runtime/project.ts";
import type { System } from "../runtime/system.ts";
import type { AgentContext, Host } from "./context.ts";
import type { Mark } from "./files.ts";
import { markAt, stateStore } from "./files.ts";
import { contextKey, statePath, systemOf } from "./folder.ts";
import { claimRunAlias } from "./run-task.ts";
import { readSession, type Session, sessionFile, updateSession } from "./session.ts";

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
export async function openContext(home: System, host: Host, address: Address): Promise<AgentContext> {
  const system = await systemOf(home, address.session);
  const { session: id, agent, transcript, agentTranscript, pid } = address;
  // Process ids are reused, most of all in containers, so the start time is stored too.
  const hostProcess = () => ({ pid, processStart: pid ? system.processes?.startOf(pid) : undefined });
  const file = sessionFile(system, id);
  let session = await file.read();
  if (!session) {
    const fresh = { ...(await newSession(system, host, address)), ...hostProcess() };
    fresh.repository = await findRepository(system, fresh.project).catch(system.log);
    fresh.runAlias = await claimRunAlias(system, host.name);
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
  const stored = await readSession(system, address.session);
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

/** `host` may be another than the session's, which a hook has no code for. Its conversation is then not read. */
export async function loadContext(
  home: System,
  host: Host,
  session: Session,
  agent?: string,
): Promise<AgentContext> {
  const system = await systemOf(home, session.id);
  const key = contextKey(session.id, agent);
  const dir = statePath(system, "sessions", key);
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
    snapshot: await recoverSnapshot({ system, session, agent, dir }, stored),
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
  const name = env.CONTEXT_GUARDIAN_RUN;
  return name !== undefined && (name === session.id || name === session.runAlias);
}

function policyFor(policy: Policy, system: System, session: Session, agent: string | undefined): Policy {
  const own = session.muted ? { ...policy, enabled: false } : policy;
  if (agent) return { ...own, afterHandoff: "continue", nudges: { ...own.nudges, when: "never" } };
  // `run` has bounds of its own.
  return isStartedByRun(system, session) ? { ...own, afterHandoff: "rotate", maxRotations: Infinity } : own;
}

/** Parses a stored snapshot. A corrupt one is replaced by a new one that will not reuse a handoff's file name. */
export async function recoverSnapshot(
  context: Pick<AgentContext, "system" | "session" | "agent" | "dir">,
  stored: string | undefined,
): Promise<Snapshot> {
  const { system, dir } = context;
  try {
    return stored === undefined ? INITIAL_SNAPSHOT : parseSnapshot(stored);
  } catch (error) {
    if (!(error instanceof CorruptError)) throw error;
    await system.log(new CorruptError(`${dir}: ${error.message}; starting it afresh`));
    const stem = handoffStemOf(context);
    const names = (await system.list(dirname(stem))).filter((name) => name.startsWith(basename(stem)));
    const numbers = names.map((name) =>
      Number(/^-(\d+)\.md$/.exec(name.slice(basename(stem).length))?.[1] ?? 0),
    );
    return snapshotAfterContexts(Math.max(0, ...numbers));
  }
}

/** How the path of each of an agent's handoff files begins. */
export function handoffStemOf({
  session,
  agent,
  dir,
}: Pick<AgentContext, "session" | "agent" | "dir">): string {
  const { handoffStem } = session;
  return handoffStem ? handoffStem + (agent ? `-${digestOf(agent)}` : "") : join(dir, "handoff");
}

/** A mark that lasts until the context is reset. */
export function markInContext({ system, dir, snapshot }: AgentContext, subject: string): Mark {
  return markAt(system, join(dir, "noted", `${resetsIn(snapshot)}-${digestOf(subject)}`));
}

/** A journal's head as it was last stored, whose summary may be out of date. Undefined if it cannot be read. */
export async function storedHead(
  system: System,
  session: string,
  agent?: string,
): Promise<JournalHead | undefined> {
  try {
    return openHead(
      await stateStore(await systemOf(system, session)).read(contextKey(session, agent), "checkpoint"),
    );
  } catch {
    return undefined;
  }
}
