import { isMainThread } from "node:worker_threads";
import { IDLE } from "../../state/liveness.ts";
import { createGuard, type Guard, type Plugin } from "../shared/in-process/guard.ts";
import { type Client, dataOf, type Message, type Rule, type SessionInfo } from "./api.ts";
import { type Asked, isCovered, isReadOnly, rulesFor, type Tools } from "./permissions.ts";

/** The terminal interface runs the server, and so this plugin, in a worker. It shows one session at a time. */
export const IN_TERMINAL: boolean = !isMainThread;

/** opencode does not say which session a fork came from, but it copies this key of its metadata. */
const OWN_ID = "contextGuardianSession";

export interface Instance {
  client: Client;
  directory: string;
  worktree: string;
}

/** The guards of the sessions that are open in this process, subagents included. */
export interface Sessions {
  /** Starts guarding a session, if that has not been done. */
  guardOf(id: string): Promise<Guard<Message>>;
  /** Starts guarding too, and renews the session's rules for its folder of ours, which may have moved. */
  beforePrompt(id: string, tools: Tools | undefined): Promise<void>;
  /** Whether those rules allow this. A prompt's `tools` option removes them after we have been told of it. */
  allows(id: string, asked: Asked): boolean;
  known(id: string): Promise<Guard<Message>> | undefined;
  setBusy(id: string, isBusy: boolean): void;
  /** The user has been told that the next new session will restore this one's handoff. */
  promiseRestore(id: string): void;
  /** The session that the user started, for it and for its subagents. */
  rootOf(id: string): string;
  /** A server outlives its sessions and cannot see a client leave. So there a session is open only while it works. */
  endIfIdle(id: string): Promise<void>;
  end(id: string, reason: string): Promise<void>;
  endAll(): Promise<void>;
}

export function sessionsIn(instance: Instance, plugin: Plugin<Message>): Sessions {
  const { client, directory, worktree } = instance;
  const guards = new Map<string, Promise<Guard<Message>>>();
  const access = new Map<string, { readOnly: boolean; rules: Rule[] }>();
  const roots = new Map<string, string>();
  const busy = new Set<string>();
  /** A session that is prompted again, or that follows another, starts only once that has ended. */
  let ending: Promise<unknown> = Promise.resolve();
  /** The session that a new one would follow. No event tells of /new, and a server's sessions may be anyone's. */
  let left: string | undefined;

  const infoOf = (id: string) => dataOf(client.session.get({ path: { id } }));
  const rootOf = (id: string) => roots.get(id) ?? id;

  async function open(id: string): Promise<Guard<Message>> {
    await ending;
    const info = await infoOf(id);
    if (info.parentID) await guardOf(info.parentID);
    roots.set(id, info.parentID ? rootOf(info.parentID) : id);
    const guard = newGuard(id);
    if (!info.parentID) await start(guard, info);
    return guard;
  }

  function newGuard(id: string): Guard<Message> {
    const session = rootOf(id);
    return createGuard(
      { ...plugin, host: { ...plugin.host, cannotWrite: () => !!access.get(id)?.readOnly } },
      { session, agent: session === id ? undefined : id, cwd: directory, transcript: "", pid: process.pid },
    );
  }

  async function start(guard: Guard<Message>, { id, metadata }: SessionInfo): Promise<void> {
    const [previous, markedAs] = [left, metadata?.[OWN_ID]];
    if (IN_TERMINAL) left = id;
    if (markedAs === id) return guard.start("resume");
    await dataOf(client.session.update({ path: { id }, body: { metadata: { ...metadata, [OWN_ID]: id } } }));
    if (markedAs) return guard.start("fork", String(markedAs));
    const { data: earlier } = await client.session.messages({ path: { id }, query: { limit: 1 } });
    if (earlier?.length !== 0) return guard.start("resume");
    if (!previous || busy.has(previous)) return guard.start("startup");
    if (!IN_TERMINAL) left = undefined;
    await end(previous, "clear");
    await guard.start("clear", previous);
  }

  function guardOf(id: string): Promise<Guard<Message>> {
    const guard = guards.get(id) ?? open(id);
    guards.set(id, guard);
    guard.catch(() => guards.delete(id));
    return guard;
  }

  /** Ends a session with its subagents. */
  async function end(id: string, reason: string): Promise<void> {
    if (roots.get(id) !== id) return;
    // One that was idle now ends for good.
    const guard = guards.get(id) ?? newGuard(id);
    for (const each of guards.keys()) {
      if (rootOf(each) !== id) continue;
      guards.delete(each);
      access.delete(each);
    }
    if (reason === "deleted" && left === id) left = undefined;
    ending = ending.then(async () => (await guard).end(reason)).catch(plugin.system.log);
    await ending;
  }

  return {
    guardOf,
    async beforePrompt(id, tools) {
      const [guard, info] = [await guardOf(id), await infoOf(id)];
      const readOnly = await isReadOnly(client, info, tools);
      const rules = (await guard.withContext(async ({ dir }) => rulesFor(dir, worktree, readOnly))) ?? [];
      access.set(id, { readOnly, rules });
      const permission = rules.filter(
        ({ pattern }) => !info.permission?.some((rule) => rule.pattern === pattern),
      );
      if (permission.length) await dataOf(client.session.update({ path: { id }, body: { permission } }));
    },
    allows: (id, asked) => isCovered(access.get(id)?.rules ?? [], asked),
    known: (id) => guards.get(id),
    setBusy(id, isBusy) {
      if (!isBusy) return void busy.delete(id);
      busy.add(id);
      if (IN_TERMINAL && roots.get(id) === id) left = id;
    },
    promiseRestore(id) {
      left = rootOf(id);
    },
    rootOf,
    async endIfIdle(id) {
      const root = rootOf(id);
      const isBusy = [...busy].some((each) => rootOf(each) === root);
      if (!IN_TERMINAL && guards.has(root) && !isBusy) await end(root, IDLE);
    },
    end,
    async endAll() {
      for (const id of guards.keys()) await end(id, "exit");
      await ending;
    },
  };
}
