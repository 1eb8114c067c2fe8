import {
  CorruptError,
  digestOf,
  INITIAL_SNAPSHOT,
  type Policy,
  parseSnapshot,
  type Snapshot,
  type Store,
} from "@context-guardian/core/internal";
import { loadPolicy } from "../config/load.ts";
import { join, normalize } from "../runtime/path.ts";
import type { System } from "../runtime/system.ts";
import { fileStore } from "../stores/file.ts";
import { contextKey, findProject, sessionsDir } from "../stores/paths.ts";
import { type Session, sessionFile, updateSession } from "./session.ts";

/** Whom a host's event is about. */
export interface Address {
  host: string;
  session: string;
  agent?: string;
  cwd: string;
  /** The main agent's. */
  transcript: string;
  pid?: number;
}

/** One agent's context, with all that is needed to step it. */
export interface AgentContext {
  system: System;
  store: Store;
  session: Session;
  agent: string | undefined;
  key: string;
  dir: string;
  policy: Policy;
  /** Config mistakes. A hook goes on without those keys; a command names them. */
  mistakes: string[];
  /** As of the last load or step. */
  snapshot: Snapshot;
}

/** Opens the context that an event is about, recording its session on first sight. */
export async function openContext(system: System, address: Address): Promise<AgentContext> {
  const { host, session: id, cwd, transcript, pid } = address;
  // Containers hand out the same ids again and again.
  const hostProcess = () => ({ pid, processStart: pid ? system.processes?.startOf(pid) : undefined });
  const file = sessionFile(system, id);
  let session = await file.read();
  if (!session) {
    const fresh: Session = {
      version: 1,
      id,
      host,
      project: await findProject(system, cwd),
      cwd,
      transcript,
      ...hostProcess(),
      limits: {},
    };
    session = await file.change((current) => current ?? fresh);
  } else if ((transcript && session.transcript !== transcript) || (pid && session.pid !== pid)) {
    await updateSession(system, session, {
      transcript: transcript || session.transcript,
      ...(pid && hostProcess()),
    });
  }
  return loadContext(system, session, address.agent);
}

export async function loadContext(system: System, session: Session, agent?: string): Promise<AgentContext> {
  const key = contextKey(session.id, agent);
  const dir = join(sessionsDir(system), key);
  const store = fileStore(system);
  const [{ policy, mistakes }, stored] = await Promise.all([
    loadPolicy(system, session.project),
    store.read(key, "snapshot"),
  ]);
  return {
    system,
    store,
    session,
    agent,
    key,
    dir,
    mistakes,
    policy: policyFor(policy, system, session, agent),
    snapshot: await recoverSnapshot(system, dir, stored),
  };
}

/** Whether `context-guardian run` started this very session. Its children inherit the variable, not the id. */
export function isStartedByRun({ env }: System, session: Session): boolean {
  return env.CONTEXT_GUARDIAN_RUN === session.id;
}

function policyFor(policy: Policy, system: System, session: Session, agent: string | undefined): Policy {
  const own = session.muted ? { ...policy, enabled: false } : policy;
  if (agent) return { ...own, afterHandoff: "continue", nudges: { ...own.nudges, when: "never" } };
  // `run` has bounds of its own.
  return isStartedByRun(system, session) ? { ...own, afterHandoff: "rotate", maxRotations: Infinity } : own;
}

/**
 * Each context gets a file that does not exist yet, since a host will not let a model replace one that it has
 * not read. A name that was never used is kept: a reminder that outlives the compaction then still holds.
 */
export function ownHandoffPath({ session, agent, dir, snapshot }: AgentContext): string {
  const { handoffStem } = session;
  const stem = handoffStem && agent ? `${handoffStem}-${digestOf(agent)}` : handoffStem;
  return `${stem ?? join(dir, "handoff")}-${snapshot.memory.files + 1}.md`;
}

/** The uncut text of what was restored to this context. */
export function restoredPath({ dir, snapshot }: AgentContext): string {
  return join(dir, `restored-${snapshot.memory.resets + 1}.md`);
}

export function samePath(one: string, other: string): boolean {
  const canonical = (path: string) =>
    normalize(path).replace(/^[a-z]:.*/i, (windows) => windows.toLowerCase());
  return canonical(one) === canonical(other);
}

/** A corrupt snapshot gives way to a new one, numbered past the handoffs that are already there. */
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
    // Handoffs that are kept in the project show here by what was restored to their contexts.
    const numbers = (await system.list(dir)).map((name) =>
      Number(/^(?:handoff|restored)-(\d+)\.md$/.exec(name)?.[1] ?? 0),
    );
    const last = Math.max(0, ...numbers);
    return { ...INITIAL_SNAPSHOT, memory: { ...INITIAL_SNAPSHOT.memory, resets: last, files: last } };
  }
}
