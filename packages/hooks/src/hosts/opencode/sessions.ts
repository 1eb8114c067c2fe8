import { relative } from "node:path";
import { isMainThread } from "node:worker_threads";
import { createGuard, type Guard, type Plugin } from "../../in-process/guard.ts";
import { type Client, dataOf, type Message, type Rule, type SessionInfo } from "./api.ts";

/** The terminal interface runs the server, and so this plugin, in a worker. It shows one session at a time. */
export const IN_TERMINAL: boolean = !isMainThread;

/** opencode does not say which session a fork came from, but it copies this key of its metadata. */
const OWN_ID = "contextGuardianSession";

export interface Instance {
  client: Client;
  directory: string;
  worktree: string;
}

/** The guards of the sessions that have been prompted in this process, subagents included. */
export interface Sessions {
  /** Starts guarding a session, if that has not been done. */
  guardOf(id: string): Promise<Guard<Message>>;
  /** Starts guarding too, and renews the session's permission for its folder of ours, which may have moved. */
  beforePrompt(id: string): Promise<void>;
  known(id: string): Promise<Guard<Message>> | undefined;
  setBusy(id: string, isBusy: boolean): void;
  /** The session that the user started, for it and for its subagents. */
  rootOf(id: string): string;
  endAll(): Promise<void>;
}

export function sessionsIn(instance: Instance, plugin: Plugin<Message>): Sessions {
  const { client, directory, worktree } = instance;
  const guards = new Map<string, Promise<Guard<Message>>>();
  const rootOf = new Map<string, string>();
  const allowFolder = new Map<string, () => Promise<void>>();
  const busy = new Set<string>();
  let latestRoot: string | undefined;

  async function end(id: string, reason: string): Promise<void> {
    const guard = await guards.get(id);
    guards.delete(id);
    allowFolder.delete(id);
    await guard?.end(reason);
  }

  async function open(id: string): Promise<Guard<Message>> {
    const info = await dataOf(client.session.get({ path: { id } }));
    if (info.parentID) await sessions.guardOf(info.parentID);
    const root = (info.parentID && rootOf.get(info.parentID)) || id;
    rootOf.set(id, root);
    const address = {
      session: root,
      agent: root === id ? undefined : id,
      cwd: directory,
      transcript: "",
      pid: process.pid,
    };
    const readOnly = await isReadOnlySubagent(client, info);
    const guard = createGuard({ ...plugin, host: { ...plugin.host, cannotWrite: () => readOnly } }, address);
    const markedAs = info.metadata?.[OWN_ID];
    if (!address.agent) await start(guard, id, markedAs === undefined ? undefined : String(markedAs));

    const allowed = new Set(info.permission?.map(({ pattern }) => pattern));
    const addRules = async (metadata?: SessionInfo["metadata"]) => {
      const rules = (await guard.withContext(async ({ dir }) => rulesFor(dir, worktree, readOnly))) ?? [];
      const permission = rules.filter(({ pattern }) => !allowed.has(pattern));
      if (!metadata && !permission.length) return;
      await dataOf(
        client.session.update({ path: { id }, body: { permission, ...(metadata && { metadata }) } }),
      );
      for (const { pattern } of permission) allowed.add(pattern);
    };
    await addRules(markedAs === id ? undefined : { ...info.metadata, [OWN_ID]: id });
    allowFolder.set(id, addRules);
    return guard;
  }

  async function start(guard: Guard<Message>, id: string, markedAs: string | undefined): Promise<void> {
    const previous = latestRoot;
    latestRoot = id;
    if (markedAs) return markedAs === id ? guard.start("resume") : guard.start("fork", markedAs);
    const earlier = await dataOf(client.session.messages({ path: { id }, query: { limit: 1 } }));
    if (earlier.length) return guard.start("resume");
    // No event tells of /new. It shows as a first prompt in a new session while the last one is idle.
    if (!IN_TERMINAL || !previous || busy.has(previous)) return guard.start("startup");
    await end(previous, "clear");
    await guard.start("clear");
  }

  const sessions: Sessions = {
    guardOf(id) {
      const guard = guards.get(id) ?? open(id);
      guards.set(id, guard);
      guard.catch(() => guards.delete(id));
      return guard;
    },
    async beforePrompt(id) {
      await sessions.guardOf(id);
      await allowFolder.get(id)?.();
    },
    known: (id) => guards.get(id),
    setBusy(id, isBusy) {
      if (!isBusy) return void busy.delete(id);
      busy.add(id);
      if (rootOf.get(id) === id) latestRoot = id;
    },
    rootOf: (id) => rootOf.get(id) ?? id,
    async endAll() {
      for (const id of [...guards.keys()]) if (rootOf.get(id) === id) await end(id, "exit");
    },
  };
  return sessions;
}

/** Lets this one session read its own folder of ours and write its handoffs there, in plan mode too. */
function rulesFor(dir: string, worktree: string, readOnly: boolean): Rule[] {
  const read: Rule = { permission: "external_directory", pattern: `${dir}/*`, action: "allow" };
  const write: Rule = {
    permission: "edit",
    pattern: relative(worktree, `${dir}/handoff-*.md`),
    action: "allow",
  };
  // One allowed file would bring back the edit tools that opencode hides from a read-only agent.
  return readOnly ? [read] : [read, write];
}

async function isReadOnlySubagent(client: Client, info: SessionInfo): Promise<boolean> {
  if (!info.parentID) return false;
  const agent = (await dataOf(client.app.agents())).find(({ name }) => name === info.agent);
  const last = agent?.permission.findLast(({ permission }) => permission === "edit" || permission === "*");
  return last?.pattern === "*" && last.action === "deny";
}
