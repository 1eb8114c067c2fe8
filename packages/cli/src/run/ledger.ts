import { mkdirSync, rmSync } from "node:fs";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parseStored, sha256Of } from "@context-guardian/core/internal";
import { type System, stateDir, statePath } from "@context-guardian/hooks/internal";
import * as z from "zod/mini";
import { writeText } from "../write.ts";
import { GRACE_SECONDS } from "./watchdog.ts";

const position = z.object({ ref: z.nullable(z.string()), commit: z.string() });

const savedBranch = z.object({
  name: z.string(),
  /** The commit that its changes were made on. */
  base: z.string(),
  /** Its tip, once all of it has been put back into the worktree. */
  restored: z.optional(z.string()),
});

const hold = z.object({
  /** The subject and the body of its commit, masked. */
  title: z.string(),
  closingWords: z.optional(z.string()),
  startedAt: z.optional(z.number()),
  /** Where HEAD was when the task began, and when the run last looked. */
  start: position,
  seen: position,
  /** What git ignored when the task began. */
  ignored: z.array(z.string()),
  /** Set while its earlier changes are being put back. `branch` then takes what a killed run left of that. */
  isRestoring: z.optional(z.boolean()),
  branch: z.optional(savedBranch),
  /** The files in which they clashed with later commits. */
  conflicts: z.optional(z.array(z.string())),
  /** The commit that has its changes, once the worktree is being taken back. */
  saved: z.optional(z.string()),
});

const entry = z.object({
  /** The session of each context, with a hash of the task as it then read. */
  contexts: z.array(z.object({ session: z.string(), task: z.string() })),
  /** Reported done, and not yet ticked. */
  done: z.optional(z.boolean()),
  /** A hash of the check, if it passed before this task's work and has not been seen to pass since. */
  passedBefore: z.optional(z.string()),
  /** Under --commit: set while the worktree's changes are this task's. */
  hold: z.optional(hold),
  /** Under --commit: where its changes are kept meanwhile. */
  branch: z.optional(savedBranch),
});

const schema = z.object({ version: z.literal(1), tasks: z.record(z.string(), entry) });

/** How far a task has come. */
export type LedgerEntry = z.infer<typeof entry>;
export type Hold = z.infer<typeof hold>;
export type SavedBranch = z.infer<typeof savedBranch>;

/** The stored progress of one command's unfinished tasks. Only one process at a time may hold it. */
export interface Ledger {
  entries: Map<string, LedgerEntry>;
  rename(from: string, to: string): void;
  save(): void;
  release(): Promise<void>;
}

/** Longer than a killed run's host can outlive it, so that two hosts never work on one task. */
const LOCK_STALE_AFTER = (GRACE_SECONDS + 3) * 1000;

export function hashOf(text: string): string {
  return sha256Of(text).slice(0, 32);
}

/** @param identity What makes two commands the same one. */
export async function openLedger(
  system: System,
  identity: string,
  { restart, stop }: { restart?: boolean; stop: AbortController },
): Promise<Ledger> {
  const file = statePath(system, "runs", `${hashOf(identity)}.json`);
  const unlock = await lock(file, stop).catch((error: NodeJS.ErrnoException) => {
    if (!error.syscall) throw error;
    throw new Error(
      `The run's progress cannot be stored: ${error.message}. Free some space or make ${stateDir(system)} writable, or set CONTEXT_GUARDIAN_HOME to another folder.`,
    );
  });
  let entries: Ledger["entries"];
  try {
    const stored = restart ? undefined : await system.read(file);
    entries = new Map(stored === undefined ? [] : Object.entries(parseStored(schema, stored, file).tasks));
  } catch (error) {
    await unlock();
    throw new Error(`${(error as Error).message}. --restart starts afresh.`);
  }
  const ledger: Ledger = {
    entries,
    rename(from, to) {
      const renamed = entries.get(from);
      if (!renamed || from === to) return;
      entries.set(to, renamed).delete(from);
      ledger.save();
    },
    save() {
      const text = JSON.stringify({ version: 1, tasks: Object.fromEntries(entries) });
      try {
        if (entries.size) writeText(file, text, 0o600);
        else rmSync(file, { force: true });
      } catch (error) {
        // Only a later run reads the file, so this one can go on.
        console.error(`context-guardian: The run's progress could not be saved: ${(error as Error).message}`);
      }
    },
    // It fails only for a lock that was lost, which has been reported.
    release: () => unlock().catch(() => {}),
  };
  return ledger;
}

/** A live run keeps touching its lock. A killed run's lock goes stale, so we wait that long. */
async function lock(file: string, stop: AbortController): Promise<() => Promise<void>> {
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  // As it loads, it takes over Ctrl-C, which a command that is busy with files would then never hear.
  const lockfile = (await import("proper-lockfile")).default;
  const onCompromised = () => stop.abort(new Error("Another run has taken this work over."));
  for (const deadline = Date.now() + LOCK_STALE_AFTER + 2000; ; await sleep(250)) {
    try {
      return await lockfile.lock(file, {
        realpath: false,
        stale: LOCK_STALE_AFTER,
        update: 1000,
        onCompromised,
      });
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "ELOCKED") throw error;
      if (Date.now() > deadline) throw new Error("Another run is already working on this.");
    }
  }
}
