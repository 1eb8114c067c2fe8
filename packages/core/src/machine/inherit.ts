import { INITIAL_SNAPSHOT, type Snapshot } from "./snapshot.ts";

// Snapshots that start from something other than the agent's own events.

/** For a new session that goes on after a reset of an earlier one. Its `reset` event is then never taken for a duplicate. */
export function inheritedSnapshot(earlier: Snapshot): Snapshot {
  return { ...earlier, memory: { ...earlier.memory, justResetAt: null } };
}

/** Counts an earlier session's handoff as saved in a previous context, unless `own` has a handoff itself. */
export function withEarlierHandoff(own: Snapshot, { memory: { lastSave: earlier } }: Snapshot): Snapshot {
  const lastSave = own.memory.lastSave ?? (earlier && { ...earlier, resets: own.memory.resets - 1 });
  return { ...own, memory: { ...own.memory, lastSave } };
}

/** For a task that comes with nothing but its journal, in which `contexts` followed the last handoff. */
export function snapshotWithHandoff(at: number, contexts: number): Snapshot {
  const lastSave = {
    at,
    path: null,
    digest: "",
    tokens: 0,
    resets: -contexts,
    beforeFall: false,
    repeats: false,
  };
  return { ...INITIAL_SNAPSHOT, memory: { ...INITIAL_SNAPSHOT.memory, lastSave } };
}

/** After we have changed a handoff file ourselves: its new text is no new save. */
export function withHandoffRewritten(snapshot: Snapshot, path: string, digest: string): Snapshot {
  const { memory } = snapshot;
  if (!Object.hasOwn(memory.seen, path)) return snapshot;
  return { ...snapshot, memory: { ...memory, seen: { ...memory.seen, [path]: digest } } };
}

/** Replaces a lost snapshot. Its files are numbered after those of the earlier contexts. */
export function snapshotAfterContexts(count: number): Snapshot {
  return { ...INITIAL_SNAPSHOT, memory: { ...INITIAL_SNAPSHOT.memory, resets: count, files: count } };
}
