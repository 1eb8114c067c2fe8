// Takes an entry or a value out of all that is stored, whichever session, report or log holds it.

import type { Mask, Removal } from "@context-guardian/core/internal";
import {
  cellOf,
  digestOf,
  Journal,
  openSnapshot,
  scrubJson,
  update,
  withHandoffRewritten,
} from "@context-guardian/core/internal";
import { rewriteFile } from "../runtime/node/rewrite.ts";
import { basename, join } from "../runtime/path.ts";
import type { System } from "../runtime/system.ts";
import { ENTRY_FILES, stateStore } from "./files.ts";
import { eachFolder, sessionDir, sessionPath, statePath } from "./folder.ts";
import { errorLogs } from "./node-system.ts";
import { allProjectJournals } from "./project-pins.ts";
import type { Session } from "./session.ts";
import { sessionFile, withTextsChanged } from "./session.ts";
import { storedNames } from "./session-index.ts";

/** One agent's journal, as it is stored. */
export interface StoredJournal {
  /** Its folder's system, and the names of its session and key there, which a repository's pins do not have. */
  system: System;
  session: string;
  key: string;
  journal: Journal;
}

/** In milliseconds. A younger temporary file may belong to a hook that is running. */
const ABANDONED_AFTER = 1000;
/** Drafts that a crash left, caches, and the whole records and damaged files that earlier releases set aside. */
const DISPOSABLE = /\.(?:tmp|corrupt)$|^restored-.*\.md$|^statusline\.json$/;
const HANDOFF_FILE = /^handoff-\d+\.md$/;

/** Every journal of every session. One that was moved to the spare folder has left a copy, which is among them. */
export async function storedJournals(home: System, mask: Mask): Promise<StoredJournal[]> {
  const journals: StoredJournal[] = [];
  for (const system of eachFolder(home)) {
    const store = stateStore(system);
    for (const session of await storedNames(system)) {
      const agents = (await system.list(sessionDir(system, session))).filter((name) =>
        name.startsWith("agent-"),
      );
      for (const key of ["main", ...agents].map((name) => `${session}/${name}`))
        journals.push({ system, session, key, journal: new Journal({ store, key, mask }) });
    }
  }
  const pins = await allProjectJournals(home, mask);
  return [...journals, ...pins.map((journal) => ({ system: home, session: "", key: "", journal }))];
}

/**
 * Takes it out of the files beside a journal. Returns those that it changed.
 * @param handoffsOf Where the session's main agent may have written handoffs, outside the state folder.
 */
export async function forgetBeside(
  { system, session, key, journal }: StoredJournal,
  removal: Removal,
  handoffsOf: (session: Session) => Promise<string[]>,
): Promise<string[]> {
  const stored = key.endsWith("/main") ? await sessionFile(system, session).read() : undefined;
  const own = await filesIn(system, statePath(system, "sessions", key));
  const files = [...own, ...(stored ? await filesIn(system, sessionDir(system, session)) : [])];
  const handoffs = [
    ...own.filter((path) => HANDOFF_FILE.test(basename(path))),
    ...(stored ? await handoffsOf(stored) : []),
  ];

  const changed: string[] = [];
  for (const path of handoffs) {
    const text = (await system.stat(path))?.kind === "file" ? await system.read(path) : undefined;
    const next = text && removal.fromOriginal(text, await journal.mask(text));
    if (next === undefined || next === text) continue;
    // Otherwise the next step would take the changed file for a new save. Its time stays for the same reason.
    await update(
      cellOf(stateStore(system), key, "snapshot"),
      (snapshot) =>
        snapshot && JSON.stringify(withHandoffRewritten(openSnapshot(snapshot), path, digestOf(next))),
    );
    rewriteFile(path, () => next, true);
    changed.push(path);
  }
  if (stored && (await forgetInSession(system, stored, removal)))
    changed.push(sessionPath(system, session, "session.json"));
  const isCopy = (name: string) => name !== "session.json" && !Object.values(ENTRY_FILES).includes(name);
  const copies = files.filter((path) => path.endsWith(".json") && isCopy(basename(path)));
  return [...changed, ...(await forgetInFiles(system, copies, removal))];
}

async function forgetInSession(system: System, session: Session, removal: Removal): Promise<boolean> {
  const clean = (current: Session = session) => withTextsChanged(current, removal.fromCopy);
  if (JSON.stringify(clean()) === JSON.stringify(session)) return false;
  return !!(await sessionFile(system, session.id).change(clean));
}

/** Takes it out of the error logs, and of what is kept in these folders. Returns the files that it changed. */
export async function forgetOutsideSessions(
  system: System,
  folders: Array<"reports" | "runs" | "projects">,
  removal: Removal,
): Promise<string[]> {
  const paths = errorLogs(system);
  for (const each of eachFolder(system))
    for (const folder of folders) paths.push(...(await filesIn(system, statePath(each, folder), true)));
  return forgetInFiles(system, paths, removal);
}

async function forgetInFiles(system: System, paths: string[], { fromCopy }: Removal): Promise<string[]> {
  const changed: string[] = [];
  for (const path of paths) {
    const scrub = (text: string) => (path.endsWith(".json") ? scrubJson(text, fromCopy) : fromCopy(text));
    const text = await system.read(path);
    if (!text || scrub(text) === text) continue;
    rewriteFile(path, scrub);
    changed.push(path);
  }
  return changed;
}

/** The files in a folder, once those that need not be kept have been deleted. */
async function filesIn(system: System, folder: string, withSubfolders = false): Promise<string[]> {
  const files: string[] = [];
  for (const name of await system.list(folder)) {
    const path = join(folder, name);
    const file = await system.stat(path);
    if (file?.kind !== "file") files.push(...(withSubfolders ? await filesIn(system, path) : []));
    else if (!DISPOSABLE.test(name)) files.push(path);
    else if (!name.endsWith(".tmp") || Date.now() - file.modifiedAt > ABANDONED_AFTER)
      await system.remove(path);
  }
  return files;
}
