import { update } from "../store.ts";
import { CorruptError } from "../stored.ts";
import { addLines, type Conversation, readNewLines } from "./additions.ts";
import { mergeFingerprints } from "./fingerprints.ts";
import { emptyHead, type JournalHead, openHead } from "./head.ts";
import { formatLines, gapLine, idOf, type Line, parseLines } from "./line.ts";
import { type Cleaning, cleanLines, maskKnownValues, maskLines } from "./masking.ts";
import { withAuthorsOf, withoutOldForms } from "./migration.ts";
import * as pages from "./pages.ts";
import { withPins } from "./pins.ts";
import { repairedPages } from "./repair.ts";

export interface ReaderOptions extends pages.Place, Cleaning {
  /** The host's own log, if there is one to read. */
  conversation?: Conversation;
  /** Who gives the prompts. A subagent's are its launcher's. */
  prompter?: "user" | "launcher";
  /** Told of damage that was found, whether or not it could be mended. */
  onDamage?(error: Error): unknown;
}

/** What is gathered on the way back through the sessions that a journal continues. */
interface Chain {
  seen: Set<string>;
  masked: JournalHead["lasting"]["masked"];
}

/** Reads what a journal has stored, and makes up for damage from the conversation. Only `Journal` uses it. */
export class JournalReader {
  readonly #options: ReaderOptions;
  readonly #readerOf: (session: string) => Promise<JournalReader>;

  constructor(options: ReaderOptions, readerOf: (session: string) => Promise<JournalReader>) {
    this.#options = options;
    this.#readerOf = readerOf;
  }

  async open(): Promise<JournalHead> {
    return this.parse(await pages.headCell(this.#options).read());
  }

  /** A head that is damaged or missing is made again from the pages. The next update reads the conversation again. */
  async parse(stored: string | undefined): Promise<JournalHead> {
    let damage = new CorruptError("the checkpoint is missing");
    try {
      if (stored !== undefined) return openHead(stored);
    } catch (error) {
      if (!(error instanceof CorruptError)) throw error;
      damage = error;
    }
    const rebuilt = await pages.rebuildHead(this.#options);
    if (!rebuilt && stored === undefined) return emptyHead();
    // Another writer may have made the journal since we looked. Our own write will then be refused.
    if ((await pages.headCell(this.#options).read()) !== stored) return this.open();
    await this.#options.onDamage?.(damage);
    const head = rebuilt ?? emptyHead();
    if (!(await this.#readAgain(head)).some(({ kind }) => kind !== "handoff"))
      addLines(head, [gapLine("damage", 1)]);
    return head;
  }

  /** The lines of the sessions that it continues, and then its own. */
  async allLines(head: JournalHead): Promise<Line[]> {
    const chain: Chain = { seen: new Set(), masked: head.lasting.masked };
    const [before, own] = await this.#linesOf(head, {}, chain);
    // A later session may have learned that a value in an earlier one is a secret.
    const lasting = { ...head.lasting, masked: chain.masked };
    return (await maskKnownValues({ ...emptyHead(), lasting }, before)).concat(own);
  }

  async #linesOf(
    head: JournalHead,
    { until = Infinity, links = Infinity },
    chain: Chain,
  ): Promise<[before: Line[], own: Line[]]> {
    let before: Line[] = [];
    for (const link of head.lasting.earlier.slice(0, links)) {
      const { session, isFork } = link;
      // Two sessions can each have taken over the other, again and again.
      if (chain.seen.has(JSON.stringify(link))) continue;
      chain.seen.add(JSON.stringify(link));
      const reader = await this.#readerOf(session);
      const earlier = await reader.open();
      chain.masked = mergeFingerprints(chain.masked, earlier.lasting.masked);
      const lines = (await reader.#linesOf(earlier, link, chain)).flat();
      for (const line of lines) line.from ??= session;
      if (!lines.length && !(await reader.holds(Boolean))) lines.push(gapLine("damage", 1));
      if (!isFork)
        lines.push({ id: idOf("reset", `end of ${session}`), at: 0, kind: "reset", from: session });
      before = before.concat(lines);
    }
    const own = withoutOldForms(await this.#mendedLines(head, before));
    const masked = await this.#maskedIfOld(head, withPins(own, head.lasting.pins));
    return [before, masked.filter(({ at }) => at <= until)];
  }

  async ownLines(): Promise<Line[]> {
    const head = await this.open();
    const stored = (await pages.readPages(this.#options, head)).flatMap(({ lines }) => lines);
    return this.#maskedIfOld(
      head,
      withPins([...stored, ...parseLines(head.journal.latest)], head.lasting.pins),
    );
  }

  async holds(test: (stored: string) => boolean): Promise<boolean> {
    const { store, key } = this.#options;
    const stored = await pages.headCell(this.#options).read();
    const head = await this.parse(stored);
    const others = await Promise.all([store.read(key, "handoff"), store.read(key, "view")]);
    // A head of an old format gets its lines' ids only as it is opened.
    const texts = [stored, head.journal.latest, ...others, ...(await pages.pageTexts(this.#options, head))];
    return texts.some((text) => text && test(text));
  }

  /** A conversation repeats lines after a fork, or when it is read again. Those are older than the newest stored. */
  async withoutKnown(head: JournalHead, lines: Line[]): Promise<Line[]> {
    const { newestAt = Infinity } = head.journal;
    if (lines.every(({ at }) => at >= newestAt)) return lines;
    const stored = await this.allLines(head);
    head.journal.newestAt ??= stored.reduce((newest, { at }) => Math.max(newest, at), 0);
    const known = new Set(stored.map(({ id }) => id));
    const added = lines.filter(({ id }) => !known.has(id));
    if (added.some(({ at }) => at < newestAt)) head.isStale = true;
    return added;
  }

  /** Only the conversation still has the values that an earlier release masked, and the marks of who wrote what. */
  async oldLinesMasker(head: JournalHead): Promise<(lines: Line[]) => Promise<Line[]>> {
    const withAuthors = withAuthorsOf(await this.#readAgain(head));
    return (lines) => maskLines(head, lines.map(withAuthors), this.#options.mask);
  }

  /** For a reader, which changes nothing that is stored. */
  async #maskedIfOld(head: JournalHead, lines: Line[]): Promise<Line[]> {
    return head.journal.isOld && this.#options.masks ? (await this.oldLinesMasker(head))(lines) : lines;
  }

  async #mendedLines(head: JournalHead, before: Line[]): Promise<Line[]> {
    const place = this.#options;
    const [stored, after] = [await pages.readPages(place, head), parseLines(head.journal.latest)];
    if (stored.some(({ missing }) => missing)) {
      await place.onDamage?.(new CorruptError("a page of the journal is damaged"));
      const read = await this.#readAgain(head);
      for (const [number, lines] of repairedPages(stored, { before, after }, read)) {
        stored[number - 1] = { lines, missing: 0 };
        // Without a conversation nothing was gained, and the page is left for whoever has one.
        if (read.length) await update(pages.pageCell(place, number), () => formatLines(lines));
      }
    }
    return [...stored.flatMap(({ lines }) => lines), ...after];
  }

  /** The whole conversation, as it would be stored. What was withdrawn leaves its mark, so that it is not missed. */
  async #readAgain({ lasting }: JournalHead): Promise<Line[]> {
    const { conversation, prompter } = this.#options;
    const fresh = { ...emptyHead(), lasting };
    const read = conversation ? await readNewLines(this.#options, fresh, conversation, prompter) : [];
    const clean = new Map((await cleanLines(this.#options, fresh, read)).map((line) => [line.id, line]));
    return read.map(({ id, at }) => clean.get(id) ?? { id, at, kind: "forgotten" });
  }
}
