// `forget`, for the CLI and for every host's own command.

import type { Removal } from "@context-guardian/core/internal";
import { erasureOf, oneLine, plural, withdrawalOf } from "@context-guardian/core/internal";
import { journalOf, readJournal } from "../pipeline/journal.ts";
import { shortId } from "../pipeline/offer.ts";
import { loadPolicy } from "../runtime/config.ts";
import { maskSecrets } from "../runtime/secrets/mask.ts";
import type { System } from "../runtime/system.ts";
import type { AgentContext } from "../state/context.ts";
import { safeName } from "../state/folder.ts";
import type { StoredJournal } from "../state/forget.ts";
import { forgetBeside, forgetOutsideSessions, storedJournals } from "../state/forget.ts";
import { noteForgotten, readForgotten } from "../state/forgotten.ts";
import { projectHandoffs } from "../state/handoff/project-files.ts";
import { sharedHandoffPath } from "../state/handoff/shared-file.ts";
import { storedHead } from "../state/open-context.ts";
import { cachedLinesWith, forgetInSearchCache } from "../state/search-cache.ts";
import type { Session } from "../state/session.ts";
import { listOwnWords } from "./pin.ts";

const ENTRY_ID = /^[a-z][0-9a-z]{7}$/;
const MAX_LISTED = 20;
const STILL_THERE = "The host's own transcript still has it, and so may the agent's current context.";

export interface ForgetResult {
  /** For the user. */
  message: string;
  /** Nothing was found, or something could not be read or changed. */
  failed: boolean;
}

/** Runs a host's /forget command. A value that is typed there has entered the host's history. */
export async function runForgetCommand(context: AgentContext, args: string): Promise<string> {
  const value = /^\s*--text\b[= ]?(.*)/s
    .exec(args)?.[1]
    ?.trim()
    .replace(/^(["'])(.*)\1$/s, "$2");
  if (value === "")
    return "Nothing was erased. Run `context-guardian forget --text` in a terminal: it asks for the value, which then stays out of this conversation.";
  if (value)
    return forgetText(context.system, value).then(
      ({ message }) => message,
      ({ message }) => message,
    );
  const ids = args.match(/[^\s,"']+/g) ?? [];
  if (!ids.length)
    return `Nothing was forgotten. Give one of these ids, or one that recall shows:\n${await listOwnWords(context)}`;
  const messages: string[] = [];
  for (const id of ids) messages.push((await forgetEntry(context.system, id, async () => [context])).message);
  return messages.join("\n");
}

/**
 * Withdraws an entry, and removes its own text from the disk. Killed at any point, it can be run again.
 * @param unread The agents whose transcripts may have shown the id before it was stored.
 */
export async function forgetEntry(
  system: System,
  given: string,
  unread: () => Promise<AgentContext[]>,
): Promise<ForgetResult> {
  const [id, problems] = [given.toLowerCase(), [] as string[]];
  const all = ENTRY_ID.test(id) ? await storedJournals(system, maskSecrets) : [];
  const holders = await journalsHolding(all, (stored) => stored.includes(id), problems);
  if (all.length && !holders.length && (await storeIfShown(await unread(), id)))
    return forgetEntry(system, id, async () => []);

  const related = await withRelated(all, holders);
  // `recall --project` also shows sessions that only their host stores.
  const lines =
    holders.length || !ENTRY_ID.test(id)
      ? await forEach(related, problems, ({ journal }) => journal.ownLines())
      : await cachedLinesWith(system, id);
  const withdrawal = withdrawalOf(id, lines, (await readForgotten(system)).withdrawn.includes(id));
  if (!withdrawal) {
    const none = `There is no entry ${JSON.stringify(oneLine(given, 40))}. \`context-guardian checkpoint\` shows the ids.`;
    return { ...resultOf([none], problems), failed: true };
  }
  await removeEverywhere(
    system,
    withdrawal,
    { journals: related, files: holders.some(({ key }) => !key) ? all : related, folders: ["reports"] },
    problems,
  );

  const { entry, quotedBy } = withdrawal;
  if (!entry) return resultOf([`The entry ${id} is withdrawn, and none of its text is stored.`], problems);
  const quotes = `These entries repeat its words, and were left as they are: ${listed(quotedBy)}. To erase a secret from all of them, run \`context-guardian forget --text\`.`;
  const done = `Forgot the ${entry.kind} ${id}: it no longer counts, and its text is removed from what is stored.`;
  return resultOf([done, STILL_THERE, ...(quotedBy.length ? [quotes] : [])], problems);
}

/** Erases a value from all that is stored, and keeps it out from now on. Killed at any point, it can be run again. */
export async function forgetText(system: System, value: string): Promise<ForgetResult> {
  const [erasure, problems] = [erasureOf(value), [] as string[]];
  const all = await storedJournals(system, maskSecrets);
  const journals = await withRelated(all, await journalsHolding(all, erasure.mayBeIn, problems));
  const folders: Reach["folders"] = ["reports", "runs", "projects"];
  const places = await removeEverywhere(system, erasure, { journals, files: all, folders }, problems);
  const found = places.length
    ? ["Erased it from:", ...places.slice(0, MAX_LISTED).map((place) => `  ${oneLine(place, 1000)}`)]
    : ["It was not found in anything that is stored."];
  const more =
    places.length > MAX_LISTED ? [`  and ${plural(places.length - MAX_LISTED, "more place")}`] : [];
  return resultOf([...found, ...more, `It will not be stored again. ${STILL_THERE}`], problems);
}

/** Which journals are changed, beside which ones the files are looked through, and in which other folders. */
interface Reach {
  journals: StoredJournal[];
  files: StoredJournal[];
  folders: Parameters<typeof forgetOutsideSessions>[1];
}

/** The journals go last: while they have an entry, a second try can tell what to remove from the rest. */
async function removeEverywhere(
  system: System,
  removal: Removal,
  reach: Reach,
  problems: string[],
): Promise<string[]> {
  const noteProblem = (error: Error) => void problems.push(error.message);
  await noteForgotten(system, removal).catch(noteProblem);
  const elsewhere = (await forgetOutsideSessions(system, reach.folders, removal).catch(noteProblem)) ?? [];
  const files = await forEach(
    reach.files.filter(({ key }) => key),
    problems,
    (stored) => forgetBeside(stored, removal, (session) => handoffsOutside(system, session)),
  );
  const entries = await forEach(reach.journals, problems, async ({ journal, session }) => {
    const lines = (await journal.forget(removal)).map(({ id, kind }) =>
      kind.startsWith("todo") ? "a todo" : `${kind} ${id}`,
    );
    return lines.length
      ? [`${session ? `session ${shortId(session)}` : "a repository's pins"}: ${listed([...new Set(lines)])}`]
      : [];
  });
  // A search that is running may have copied a journal until now.
  const cached = (await forgetInSearchCache(system, removal).catch(noteProblem)) ?? [];
  return [...entries, ...new Set([...files, ...elsewhere]), ...(cached.length ? ["the search index"] : [])];
}

async function handoffsOutside(system: System, session: Session): Promise<string[]> {
  const { policy } = await loadPolicy(system, session.project);
  const shared = await sharedHandoffPath({ system, session, policy });
  return [...(await projectHandoffs(system, session)), ...(shared ? [shared] : [])];
}

function journalsHolding(
  all: StoredJournal[],
  test: (stored: string) => boolean,
  problems: string[],
): Promise<StoredJournal[]> {
  return forEach(all, problems, async (each) => ((await each.journal.holds(test)) ? [each] : []));
}

/** With all agents of the holders' sessions, and of those that continue them, whose summaries quote their lines. */
async function withRelated(all: StoredJournal[], holders: StoredJournal[]): Promise<StoredJournal[]> {
  const held = new Set(holders.map(({ session }) => session));
  const related = new Set(held);
  for (const { system, session, key } of held.size ? all : []) {
    const continued = key.endsWith("/main") ? (await storedHead(system, session))?.lasting.continues : [];
    if (continued?.some((id) => held.has(safeName(id)))) related.add(session);
  }
  return all.filter(({ session }) => related.has(session));
}

async function storeIfShown(contexts: AgentContext[], id: string): Promise<boolean> {
  for (const context of contexts) {
    const contents = await readJournal(context, { store: false }).catch(() => undefined);
    if (contents?.entries.some((entry) => entry.id === id)) return !!(await journalOf(context).update());
  }
  return false;
}

/** One session that cannot be read or changed must not keep the others from being done. */
async function forEach<Result>(
  journals: StoredJournal[],
  problems: string[],
  work: (journal: StoredJournal) => Promise<Result[]>,
): Promise<Result[]> {
  const results: Result[][] = [];
  for (const each of journals) {
    const noteProblem = (error: Error) => void problems.push(`session ${each.session}: ${error.message}`);
    results.push((await work(each).catch(noteProblem)) ?? []);
  }
  return results.flat();
}

function listed(names: string[]): string {
  const more = names.length - MAX_LISTED;
  return names.slice(0, MAX_LISTED).join(", ") + (more > 0 ? ` and ${more} more` : "");
}

function resultOf(lines: string[], problems: string[]): ForgetResult {
  const left = [...new Set(problems)].map(
    (problem) => `Not done, so it may still be there: ${oneLine(problem, 400)}`,
  );
  return { message: [...lines, ...left].join("\n"), failed: left.length > 0 };
}
