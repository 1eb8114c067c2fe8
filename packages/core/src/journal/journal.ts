import type { Activity } from "../checkpoint/activity.ts";
import { emptySummary, summarise } from "../checkpoint/summary.ts";
import { asShown, MASK, type Mask } from "../secrets/mask.ts";
import { cellOf, draftOf, update } from "../store.ts";
import { CorruptError } from "../stored.ts";
import { addLines, type Conversation, mapHeadTexts, readNewLines } from "./additions.ts";
import { type Contents, contentsOf } from "./contents.ts";
import { mergeFingerprints, valueReplacer } from "./fingerprints.ts";
import { FORGOTTEN, type Forgotten, type Removal, scrubJson, scrubLine } from "./forget.ts";
import { emptyHead, type JournalHead, openHead } from "./head.ts";
import { createIntake } from "./intake.ts";
import { formatLines, gapLine, idOf, type Line, mapTexts, parseLines } from "./line.ts";
import { maskKnownValues, maskLines } from "./masking.ts";
import { withAuthorsOf, withoutOldForms } from "./migration.ts";
import * as pages from "./pages.ts";
import { type Pin, pinFor, pinsIn, withPins } from "./pins.ts";
import { repairedPages } from "./repair.ts";
import { replay } from "./replay.ts";

export interface JournalOptions extends pages.Place {
  /** Applied to every text before it is stored. */
  mask: Mask;
  /** The host's own log, if there is one to read. */
  conversation?: Conversation;
  /** Who gives the prompts. A subagent's are its launcher's. */
  prompter?: "user" | "launcher";
  /** Opens the journal of a session that this one continues. Default: the one under that key. */
  journalOf?(session: string): Promise<Journal>;
  /** For a subagent: the journal of the main agent, whose secrets it may be told. */
  parent?(): Promise<Journal>;
  /** What was forgotten in other journals, and must stay out of this one too. */
  forgottenElsewhere?(): Promise<Forgotten>;
  /** Told of damage that was found, whether or not it could be mended. */
  onDamage?(error: Error): unknown;
}

/**
 * The log of one agent's conversation, across its contexts and the sessions that it continues. Any number of
 * processes may use one journal at once, and any of them may die at any point.
 */
export class Journal {
  readonly #options: JournalOptions;
  #isDraft = false;
  #masks = true;

  constructor(options: JournalOptions) {
    this.#options = options;
  }

  /** The same journal, whose changes are kept only in memory. One that is read only for its figures need not mask. */
  draft({ masks = true } = {}): Journal {
    const draft = new Journal({ ...this.#options, store: draftOf(this.#options.store) });
    [draft.#isDraft, draft.#masks] = [true, masks];
    return draft;
  }

  /** Adds what has happened in the conversation since the last update, and the handoff that was saved last. */
  async update(): Promise<JournalHead> {
    const { conversation, prompter, parent } = this.#options;
    const main = this.#masks ? await parent?.() : undefined;
    const told = (await (this.#isDraft ? main?.draft() : main)?.update())?.lasting.masked ?? [];
    let hasHandoff = false;
    const head = await this.change(async (head) => {
      head.lasting.masked = mergeFingerprints(head.lasting.masked, told);
      if (head.journal.isOld && this.#masks) {
        await this.#rewrite(head, await this.#oldLinesMasker(head));
        await this.#maskSavedHandoff(head);
        head.journal.isOld = undefined;
      }
      const lines = await this.#withoutKnown(
        head,
        await readNewLines(this.#options, head, conversation, prompter),
      );
      hasHandoff = lines.some(({ kind }) => kind === "handoff");
      addLines(head, await this.#clean(head, lines));
    });
    if (this.#isDraft) return head;
    if (hasHandoff) {
      // Only the latest handoff could be had again if the head were lost.
      await pages.closePage(this.#options, head);
      await this.#maskSavedHandoff(head);
    }
    if (!(await pages.hasCopyOfLasting(this.#options, head))) await pages.copyLasting(this.#options);
    return head;
  }

  /**
   * Adds what no conversation shows. An id that is given twice gives one entry.
   * @param activities May be a function, which chooses them by the head and may note things in it.
   */
  async append(
    activities: Activity[] | ((head: JournalHead) => Promise<Array<Activity | Line>>),
  ): Promise<void> {
    if (Array.isArray(activities) && !activities.length) return;
    await this.change(async (head) => {
      const intake = createIntake(head);
      for (const each of Array.isArray(activities) ? activities : await activities(head)) {
        if ("type" in each) intake.add(each);
        else intake.addLine(each);
      }
      addLines(head, await this.#clean(head, intake.lines()));
    });
  }

  /** All that stands now. Damaged pages are mended on the way. */
  async read(): Promise<Contents> {
    const head = await this.#open();
    return contentsOf(head, await this.#allLines(head));
  }

  /** The lines that this journal stores itself, also those that were taken back. Nothing is mended. */
  async ownLines(): Promise<Line[]> {
    const head = await this.#open();
    const stored = (await pages.readPages(this.#options, head)).flatMap(({ lines }) => lines);
    return this.#maskedIfOld(
      head,
      withPins([...stored, ...parseLines(head.journal.latest)], head.lasting.pins),
    );
  }

  /** Whether any of the text that is stored for it passes a test. Much quicker than reading its lines. */
  async holds(test: (stored: string) => boolean): Promise<boolean> {
    const { store, key } = this.#options;
    const stored = await pages.headCell(this.#options).read();
    const head = await this.#parse(stored);
    const others = await Promise.all([store.read(key, "handoff"), store.read(key, "view")]);
    // A head of an old format gets its lines' ids only as it is opened.
    const texts = [stored, head.journal.latest, ...others, ...(await pages.pageTexts(this.#options, head))];
    return texts.some((text) => text && test(text));
  }

  async hasWithdrawn(id: string): Promise<boolean> {
    return (await this.#open()).lasting.withdrawn.includes(id);
  }

  async pins(): Promise<Pin[]> {
    return pinsIn((await this.read()).lines);
  }

  /** Adds a line that every later record opens with. Pinning the same text again changes nothing. */
  async pin(text: string, author: "user" | "agent"): Promise<Pin> {
    const masked = await this.maskAndRemember(text.trim());
    let pin!: Pin;
    await this.change(async (head) => {
      const pins = pinsIn(replay(await this.#allLines(head)).lines);
      pin = pinFor(pins, masked, author);
      if (!pins.includes(pin)) head.lasting.pins.push(pin);
    });
    return pin;
  }

  /** Starts another subject, as a /clear does. Only the pins go along. */
  async startAfresh(pins: Pin[], clearedFrom?: string): Promise<void> {
    await this.change((head) => {
      head.lasting.pins.push(...pins.filter(({ id }) => !head.lasting.pins.some((own) => own.id === id)));
      head.clearedFrom = clearedFrom;
    });
  }

  /**
   * Puts an earlier session's lines, as they stand now, in front of this journal's own. They are not copied.
   * @param forkedAt For a fork, which shares its parent's context: what the parent did after this is left out.
   */
  async continueFrom(session: string, forkedAt?: number): Promise<void> {
    const earlier = await this.#journalOf(session);
    if ((await earlier.#open()).journal.isOld) await earlier.update();
    const other = await earlier.#open();
    const until = forkedAt ?? Math.max(Date.now(), other.journal.newestAt ?? 0);
    await this.change((head) => {
      const { lasting, journal } = head;
      head.lasting = {
        ...lasting,
        withdrawn: [...new Set([...lasting.withdrawn, ...other.lasting.withdrawn])],
        erased: mergeFingerprints(lasting.erased, other.lasting.erased),
        masked: mergeFingerprints(lasting.masked, other.lasting.masked),
        earlier: [
          ...lasting.earlier,
          {
            session,
            until,
            links: other.lasting.earlier.length,
            isFork: forkedAt === undefined ? undefined : true,
          },
        ],
        continues: [...new Set([...lasting.continues, ...other.lasting.continues, session])],
      };
      // A fork's transcript repeats its parent's.
      if (forkedAt && journal.newestAt !== undefined) journal.newestAt = Math.max(journal.newestAt, forkedAt);
      head.calls = Math.max(head.calls, other.calls);
      head.agentEndedAt ??= other.agentEndedAt;
      head.workflow ??= other.workflow;
      if (!head.clearedFrom || head.lasting.continues.includes(head.clearedFrom))
        head.clearedFrom = other.clearedFrom;
      head.isStale = true;
    });
  }

  /**
   * Withdraws an entry or erases a value, in all that this journal stores itself. It can be run again after a
   * crash. Returns the lines that it changed, as they were.
   */
  async forget(removal: Removal): Promise<Line[]> {
    const { store, key } = this.#options;
    await update(cellOf(store, key, "view"), (view) => view && scrubJson(view, removal.fromCopy));
    await update(
      cellOf(store, key, "handoff"),
      async (text) => text && removal.fromOriginal(text, await this.mask(text)),
    );

    const changed = new Map<string, Line>();
    const rewrite = async (lines: Line[]) => {
      const rewritten = await Promise.all(lines.map(removal.fromLine));
      for (const [i, line] of lines.entries())
        if (JSON.stringify(line) !== JSON.stringify(rewritten[i])) changed.set(line.id, line);
      return rewritten;
    };
    await this.#store(async (head) => {
      await this.#rewrite(head, rewrite, removal.mayBeIn);
      head.lasting = { ...head.lasting, ...removal.addTo(head.lasting) };
      await mapHeadTexts(head, removal.fromOriginal);
    });
    await pages.copyLasting(this.#options);
    return [...changed.values()];
  }

  /** Removes all that is stored under its key. */
  async remove(): Promise<void> {
    await pages.removePages(this.#options);
    await this.#options.store.remove(this.#options.key);
  }

  /** A text as this journal would store it. */
  async mask(text: string): Promise<string> {
    return this.#maskText(await this.#open(), text);
  }

  /** As `mask`. The values that it masks are from then on masked everywhere in the journal. */
  async maskAndRemember(text: string): Promise<string> {
    const masked = await this.mask(text);
    const line: Line = { id: "", at: 0, kind: "reply", author: "agent", text };
    if (masked === text) return text;
    return this.#maskText(await this.change((head) => this.#clean(head, [line])), text);
  }

  /** Changes the head atomically. If another writer gets there first, `edit` runs again. */
  change(edit: (head: JournalHead) => unknown): Promise<JournalHead> {
    return this.#store(async (head) => {
      const known = head.lasting.masked.length;
      await edit(head);
      if (head.lasting.masked.length > known) await this.#maskStoredValues(head, known);
      if (head.isStale)
        Object.assign(head, summarise(replay(await this.#allLines(head)).lines), { isStale: undefined });
    });
  }

  async #store(edit: (head: JournalHead) => Promise<void>): Promise<JournalHead> {
    const place = this.#options;
    let head!: JournalHead;
    let isLastingNew = false;
    await update(pages.headCell(place), async (stored) => {
      head = await this.#parse(stored);
      await edit(head);
      isLastingNew = !(stored ?? JSON.stringify(emptyHead())).includes(JSON.stringify(head.lasting));
      return JSON.stringify(head);
    });
    if (this.#isDraft) return head;
    if (isLastingNew) await pages.copyLasting(place);
    if (head.journal.latest.length >= pages.PAGE) await pages.closePage(place, head);
    await pages.trimIfTooLarge(place, head);
    return head;
  }

  /** Changes the lines that the journal stores itself. `test` says which pages may need it. */
  async #rewrite(
    head: JournalHead,
    change: (lines: Line[]) => Promise<Line[]>,
    test: (stored: string) => boolean = Boolean,
  ): Promise<void> {
    await pages.rewritePages(this.#options, head, test, change);
    head.journal.latest = formatLines(await change(parseLines(head.journal.latest)));
    head.lasting.pins = pinsIn(await change(withPins([], head.lasting.pins)));
    // The summary quotes lines. It is worked out when it is next needed, since few of a chain's ever are.
    Object.assign(head, emptySummary(), { isStale: true });
  }

  /** A value may have been stored before anything showed that it is a secret. Those after the first `known` are new. */
  async #maskStoredValues(head: JournalHead, known: number): Promise<void> {
    const replace = valueReplacer(head.lasting.masked.slice(known), MASK);
    await this.#rewrite(head, (lines) => Promise.all(lines.map((line) => mapTexts(line, replace))));
    await this.#maskSavedHandoff(head);
  }

  /** Only the conversation still has the values that an earlier release masked, and the marks of who wrote what. */
  async #oldLinesMasker(head: JournalHead): Promise<(lines: Line[]) => Promise<Line[]>> {
    const withAuthors = withAuthorsOf(await this.#readAgain(head));
    return (lines) => maskLines(head, lines.map(withAuthors), this.#options.mask);
  }

  /** For a reader, which changes nothing that is stored. */
  async #maskedIfOld(head: JournalHead, lines: Line[]): Promise<Line[]> {
    return head.journal.isOld && this.#masks ? (await this.#oldLinesMasker(head))(lines) : lines;
  }

  async #maskSavedHandoff(head: JournalHead): Promise<void> {
    const { store, key } = this.#options;
    await update(cellOf(store, key, "handoff"), (text) => text && this.#maskText(head, text));
  }

  async #maskText(head: JournalHead, text: string): Promise<string> {
    const erase = valueReplacer((await this.#forgotten(head)).erased, FORGOTTEN);
    return valueReplacer(head.lasting.masked, MASK)(await this.#options.mask(erase(asShown(text))));
  }

  async #open(): Promise<JournalHead> {
    return this.#parse(await pages.headCell(this.#options).read());
  }

  /** A head that is damaged or missing is made again from the pages. The next update reads the conversation again. */
  async #parse(stored: string | undefined): Promise<JournalHead> {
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
    if ((await pages.headCell(this.#options).read()) !== stored) return this.#open();
    await this.#options.onDamage?.(damage);
    const head = rebuilt ?? emptyHead();
    if (!(await this.#readAgain(head)).some(({ kind }) => kind !== "handoff"))
      addLines(head, [gapLine("damage", 1)]);
    return head;
  }

  /** The lines of the sessions that it continues, and then its own, up to a time. */
  async #allLines(
    head: JournalHead,
    { until = Infinity, links = Infinity } = {},
    seen = new Set<string>(),
  ): Promise<Line[]> {
    let before: Line[] = [];
    for (const link of head.lasting.earlier.slice(0, links)) {
      const { session, isFork } = link;
      // Two sessions can each have taken over the other, again and again.
      if (seen.has(JSON.stringify(link))) continue;
      const journal = await this.#journalOf(session);
      const lines = await journal.#allLines(await journal.#open(), link, seen.add(JSON.stringify(link)));
      for (const line of lines) line.from ??= session;
      if (!lines.length && !(await journal.holds(Boolean))) lines.push(gapLine("damage", 1));
      if (!isFork)
        lines.push({ id: idOf("reset", `end of ${session}`), at: 0, kind: "reset", from: session });
      before = before.concat(lines);
    }
    const own = withoutOldForms(await this.#mendedLines(head, before));
    const masked = await this.#maskedIfOld(head, withPins(own, head.lasting.pins));
    return (await maskKnownValues(head, before)).concat(masked.filter(({ at }) => at <= until));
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
    const clean = new Map((await this.#clean(fresh, read)).map((line) => [line.id, line]));
    return read.map(({ id, at }) => clean.get(id) ?? { id, at, kind: "forgotten" });
  }

  /** A conversation repeats lines after a fork, or when it is read again. Those are older than the newest stored. */
  async #withoutKnown(head: JournalHead, lines: Line[]): Promise<Line[]> {
    const { newestAt = Infinity } = head.journal;
    if (lines.every(({ at }) => at >= newestAt)) return lines;
    const stored = await this.#allLines(head);
    head.journal.newestAt ??= stored.reduce((newest, { at }) => Math.max(newest, at), 0);
    const known = new Set(stored.map(({ id }) => id));
    const added = lines.filter(({ id }) => !known.has(id));
    if (added.some(({ at }) => at < newestAt)) head.isStale = true;
    return added;
  }

  /** Takes out of new lines, and of the head's own texts, all that must not be stored. */
  async #clean(head: JournalHead, lines: Line[]): Promise<Line[]> {
    if (!lines.length && !head.open.length && !head.apiError) return lines;
    const { withdrawn, erased } = await this.#forgotten(head);
    const [gone, erase] = [new Set(withdrawn), valueReplacer(erased, FORGOTTEN)];
    await mapHeadTexts(head, erase);
    const kept: Line[] = [];
    for (const line of lines.filter(({ id }) => !gone.has(id)))
      kept.push(erased.length ? await scrubLine(line, erase) : line);
    return this.#masks ? maskLines(head, kept, this.#options.mask) : kept;
  }

  async #forgotten({ lasting }: JournalHead): Promise<Forgotten> {
    const { withdrawn = [], erased = [] } = (await this.#options.forgottenElsewhere?.()) ?? {};
    return { withdrawn: [...lasting.withdrawn, ...withdrawn], erased: [...lasting.erased, ...erased] };
  }

  async #journalOf(session: string): Promise<Journal> {
    const { store, mask, journalOf } = this.#options;
    const journal = (await journalOf?.(session)) ?? new Journal({ store, mask, key: session });
    return this.#isDraft ? journal.draft({ masks: this.#masks }) : journal;
  }
}
