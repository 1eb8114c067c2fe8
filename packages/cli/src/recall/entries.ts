import { readdirSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import {
  formatCount,
  plural,
  printable,
  type RecallOptions,
  type RecallRequest,
  type SearchedEntry,
} from "@context-guardian/core/internal";
import {
  entriesOfSessions,
  findProject,
  HOSTS,
  nodeSystem,
  projectEntries,
  readJournal,
  type SessionChoice,
  startProgram,
  transcriptOpener,
} from "@context-guardian/hooks/internal";
import { openChosenContext, reportMistakes } from "../options.ts";

export interface Scope extends Omit<SessionChoice, "transcript"> {
  transcripts: string[];
  project?: boolean;
  /** An agent's skill or tool is waiting for the answer. */
  forAgent?: boolean;
}

/** How long an agent waits for the index, and after how long a person is shown its progress. In milliseconds. */
const PATIENCE = { agent: 2000, person: 500 };
/** So many sessions are indexed for an agent however long that takes. */
const ALWAYS_INDEXED = 3;

/** The entries that `recall` is to answer from. */
export async function entriesFor(
  scope: Scope,
  request: RecallRequest,
): Promise<RecallOptions & { entries: SearchedEntry[] }> {
  const { transcripts, ...choice } = scope;
  if (scope.project) return { ...(await ofProject(scope, request)), scope: "project" };
  const files = transcripts.flatMap(filesAt);
  if (files.length > 1) {
    const open = await transcriptOpener(nodeSystem(), HOSTS, process.cwd());
    const { entries, problems } = await entriesOfSessions(
      files.map((file) => ({ id: basename(file, ".jsonl"), open: () => open(file) })),
    );
    reportMistakes(problems.map(printable));
    return { entries };
  }
  const [transcript] = files;
  const { entries, gaps } = await readJournal(await openChosenContext({ ...choice, transcript }), {
    store: !transcript,
  });
  return { entries, notes: gaps, scope: transcript ? "conversation" : "task" };
}

function filesAt(path: string): string[] {
  if (!statSync(path, { throwIfNoEntry: false })?.isDirectory()) return [path];
  const names = readdirSync(path, { recursive: true, encoding: "utf8" }).filter((name) =>
    name.endsWith(".jsonl"),
  );
  if (!names.length) throw new Error(`${path}: no .jsonl file is in this folder`);
  return names.sort().map((name) => join(path, name));
}

async function ofProject({ session, host, forAgent }: Scope, request: RecallRequest) {
  const system = nodeSystem();
  const { project, repository } = session
    ? (await openChosenContext({ session })).session
    : { project: await findProject(system, process.cwd()), repository: undefined };
  const start = performance.now();
  const progress = progressLine();
  const goesOn = (done: number, total: number) => {
    const waited = performance.now() - start;
    if (forAgent) return done < ALWAYS_INDEXED || waited < PATIENCE.agent;
    if (waited > PATIENCE.person) progress.show(done, total);
    return true;
  };
  const startBuilder = () => {
    // The same command, with nobody waiting for its answer. It ends when the index is whole.
    const args = [
      process.argv[1] as string,
      "recall",
      "--project",
      ...(session ? [`--session=${session}`] : []),
    ];
    const child = startProgram(process.execPath, args, { detached: true, stdio: "ignore" });
    child.on("error", system.log).unref();
    return child.pid;
  };
  const search = { project, repository, request, host, goesOn, startBuilder };
  const { entries, notes, problems } = await projectEntries(system, HOSTS, search).finally(progress.clear);
  reportMistakes(problems.map(printable));
  // An agent is not shown stderr.
  if (forAgent && problems.length)
    notes.push("Some sessions could not be read. `context-guardian recall --project` says which.");
  return { entries, notes };
}

/** A terminal's line is written over. A log gets one line. */
function progressLine(): { show(done: number, total: number): void; clear(): void } {
  const { stderr } = process;
  let isShown = false;
  return {
    show(done, total) {
      if (stderr.isTTY) stderr.write(`\rIndexing: ${formatCount(done)} of ${plural(total, "session")}\x1b[K`);
      else if (!isShown)
        stderr.write(`Indexing ${plural(total - done, "more session")}. Later searches will be quick.\n`);
      isShown = true;
    },
    clear: () => void (isShown && stderr.isTTY && stderr.write("\r\x1b[K")),
  };
}
