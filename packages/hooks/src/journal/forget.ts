import { utimesSync } from "node:fs";
import {
  entriesIn,
  FORGOTTEN,
  type Forgetting,
  findForgetting,
  forgetIn,
  type JournalEntry,
  type JournalPlace,
  oneLine,
  openCheckpoint,
  plural,
  readLines,
  replay,
  scrubJson,
} from "@context-guardian/core/internal";
import { projectHandoffs } from "../handoff/project-files.ts";
import { join } from "../runtime/path.ts";
import type { System } from "../runtime/system.ts";
import { maskSecrets } from "../secrets/mask.ts";
import type { AgentContext } from "../sessions/context.ts";
import { type Session, updateSession } from "../sessions/session.ts";
import { stateStore, writeAtomically } from "../stores/file.ts";
import { safeName, sessionDir, sessionsDir, stateDir } from "../stores/paths.ts";
import { updateJournal } from "./checkpoint.ts";

const MAX_LISTED = 20;

export interface Forgotten {
  kind: string;
  /** How many sessions held it. */
  sessions: number;
  /** The other entries that have one of its words that looks like a secret. */
  similar: string[];
}

/**
 * Removes an entry and its text from each of these sessions that holds it, and from the files that we keep for
 * them. Undefined if none does. Their main agents' contexts are given.
 */
export async function forget(contexts: AgentContext[], id: string): Promise<Forgotten | undefined> {
  const holders: AgentContext[] = [];
  let forgetting: Forgetting | undefined;
  for (const context of contexts) {
    const found = await findInSession(context, id);
    forgetting ??= found;
    // A new fork has no copy yet, but its transcript has the same rows.
    if (found || context.session.forkedAt) holders.push(context);
  }
  if (!forgetting || !holders[0]) return undefined;

  const similar = new Set<string>();
  for (const context of holders) {
    const { system, session } = context;
    // What the transcript has gained since may quote the entry too.
    await updateJournal(context);
    for (const place of await journalsOf(system, session)) {
      await forgetIn(place, forgetting);
      await scrubFolder(system, join(sessionsDir(system), place.key), forgetting);
      for (const entry of await entriesSharingSecret(place, forgetting)) similar.add(entry.id);
    }
    for (const path of await projectHandoffs(system, session)) await scrubFile(system, path, forgetting);
    await scrubTask(system, session, forgetting);
  }
  const { system } = holders[0];
  if (holders.some(({ session }) => session.run))
    await scrubFolder(system, join(stateDir(system), "reports"), forgetting);
  return { kind: forgetting.entry.kind, sessions: holders.length, similar: [...similar] };
}

export function describeForgotten(id: string, { kind, sessions, similar }: Forgotten): string {
  const lines = [
    `Forgot the ${kind} ${id}, and removed its text from ${plural(sessions, "stored session")}.`,
    "The host's own transcript still has it, and so may the agent's current context.",
  ];
  const listed = similar.slice(0, MAX_LISTED).join(" ") + (similar.length > MAX_LISTED ? " …" : "");
  if (similar.length)
    lines.push(
      `A word of it that may be a secret is also in these entries. To remove them too: context-guardian forget ${listed}`,
    );
  return lines.join("\n");
}

async function journalsOf(system: System, { id }: Session): Promise<JournalPlace[]> {
  const agents = (await system.list(sessionDir(system, id))).filter((name) => /^(?:main$|agent-)/.test(name));
  return agents.map((name) => ({ store: stateStore(system), key: `${safeName(id)}/${name}` }));
}

async function findInSession({ system, session }: AgentContext, id: string): Promise<Forgetting | undefined> {
  for (const place of await journalsOf(system, session)) {
    const found = await findForgetting(
      place,
      openCheckpoint(await place.store.read(place.key, "checkpoint")),
      id,
    );
    if (found) return found;
  }
  return undefined;
}

/** Handoff files, records, the notes of in-process hosts and `run`'s reports. Leftovers of a crash are removed. */
async function scrubFolder(system: System, folder: string, forgetting: Forgetting): Promise<void> {
  for (const name of await system.list(folder)) {
    const path = join(folder, name);
    const isAbandoned = async () => Date.now() - ((await system.stat(path))?.modifiedAt ?? 0) > 1000;
    if (/\.(?:corrupt|tmp)$/.test(name) && (await isAbandoned())) await system.remove(path);
    else if (/\.(?:md|txt)$|^notes\.json$/.test(name)) await scrubFile(system, path, forgetting);
  }
}

async function scrubFile(system: System, path: string, forgetting: Forgetting): Promise<void> {
  const file = await system.stat(path);
  if (file?.kind !== "file") return;
  const stored = (await system.read(path)) ?? "";
  const isJson = path.endsWith(".json");
  // A handoff file is as the agent wrote it, while the entry's text is masked.
  const text = isJson ? stored : await maskSecrets(stored);
  const scrubbed = isJson ? scrubJson(text, forgetting) : forgetting.scrub(text);
  if (scrubbed === text) return;
  await writeAtomically(system, path, scrubbed);
  // With a new time, a handoff would pass for a new save.
  utimesSync(path, new Date(), new Date(file.modifiedAt));
}

/** `run` keeps the start of a task, and of the agent's last words, on the session. */
async function scrubTask(system: System, session: Session, { entry, scrub }: Forgetting): Promise<void> {
  if (!session.run) return;
  const whole = oneLine(entry.text, entry.text.length);
  const scrubPart = (part: string) =>
    part && whole.includes(part.replace(/…$/, "")) ? FORGOTTEN : scrub(part);
  await updateSession(system, session, ({ run }) => ({
    run: run && {
      ...run,
      title: scrubPart(run.title),
      ending: run.ending && { ...run.ending, reason: run.ending.reason && scrubPart(run.ending.reason) },
    },
  }));
}

/** Such a word may as well be a commit's hash, so it is for the user to say whether these entries go too. */
async function entriesSharingSecret(place: JournalPlace, { entry }: Forgetting): Promise<JournalEntry[]> {
  const words = new Set(`${entry.text} ${entry.command ?? ""}`.match(/[\w!#$%&*+@^~-]{8,}/g));
  const secrets = [...words].filter((word) => /\d/.test(word) && /[a-z]/i.test(word)).slice(0, 100);
  const checkpoint = openCheckpoint(await place.store.read(place.key, "checkpoint"));
  return entriesIn(replay(await readLines(place, checkpoint)).lines).filter(({ text, command = "" }) =>
    secrets.some((word) => text.includes(word) || command.includes(word)),
  );
}
