import { MASK } from "../secrets/mask.ts";
import { cellOf, draftOf, update } from "../store.ts";
import type { Activity } from "./activity.ts";
import { addLines, mapHeadTexts, readNewLines } from "./additions.ts";
import { type Contents, contentsOf } from "./contents.ts";
import { type Fingerprint, mergeFingerprints, valueReplacer } from "./fingerprints.ts";
import { type Removal, scrubJson } from "./forget.ts";
import { emptyHead, type JournalHead } from "./head.ts";
import { createIntake } from "./intake.ts";
import { formatLines, type Line, mapTexts, parseLines } from "./line.ts";
import { cleanLines, cleanText } from "./masking.ts";
import * as pages from "./pages.ts";
import { type Pin, pinFor, pinsIn, withPins } from "./pins.ts";
import { JournalReader, type ReaderOptions } from "./reader.ts";
import { replay } from "./replay.ts";
import { emptySummary, summarise } from "./summary.ts";

export interface JournalOptions extends Omit<ReaderOptions, "masks"> {
  /** Opens the journal of a session that this one continues. Default: the one under that key. */
  journalOf?(session: string): Promise<Journal>;
  /** For a subagent: the journal of the main agent, whose secrets it may be told. */
  parent?(): Promise<Journal>;
}

/**
 * The log of one agent's conversation, across its contexts and the sessions that it continues. Any number of
 * processes may use one journal at once, and any of them may die at any point.
 */
export class Journal {
  readonly #options: JournalOptions & ReaderOptions;
  readonly #reader: JournalReader;
  readonly #isDraft: boolean;

  constructor(options: JournalOptions, draft?: { masks: boolean }) {
    this.#options = { ...options, masks: draft?.masks ?? true };
    this.#reader = new JournalReader(this.#options, async (id) => (await this.#journalOf(id)).#reader);
    this.#isDraft = !!draft;
  }

  /** The same journal, whose changes are kept only in memory. One that is read only for its figures need not mask. */
  draft({ masks = true } = {}): Journal {
    return new Journal({ ...this.#options, store: draftOf(this.#options.store) }, { masks });
  }

  /** Adds what has happened in the conversation since the last update, and the handoff that was saved last. */
  async update(): Promise<JournalHead> {
    const { conversation, prompter, parent } = this.#options;
    const main = this.#options.masks ? await parent?.() : undefined;
    const told = (await (this.#isDraft ? main?.draft() : main)?.update())?.lasting.masked ?? [];
    let hasHandoff = false;
    const head = await this.change(async (head) => {
      head.lasting.masked = mergeFingerprints(head.lasting.masked, told);
      if (head.journal.isOld && this.#options.masks) {
        await this.#rewrite(head, await this.#reader.oldLinesMasker(head));
        await this.#maskSavedHandoff(head);
        head.journal.isOld = undefined;
      }
      const lines = await this.#reader.withoutKnown(
        head,
        await readNewLines(this.#options, head, conversation, prompter),
      );
      hasHandoff = lines.some(({ kind }) => kind === "handoff");
      addLines(head, await cleanLines(this.#options, head, lines));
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
      addLines(head, await cleanLines(this.#options, head, intake.lines()));
    });
  }

  /** All that stands now. Damaged pages are mended on the way. */
  async read(): Promise<Contents> {
    const head = await this.#reader.open();
    return contentsOf(head, await this.#reader.allLines(head));
  }

  /** The lines that this journal stores itself, also those that were taken back. Nothing is mended. */
  ownLines(): Promise<Line[]> {
    return this.#reader.ownLines();
  }

  /** Whether any of the text that is stored for it passes a test. Much quicker than reading its lines. */
  holds(test: (stored: string) => boolean): Promise<boolean> {
    return this.#reader.holds(test);
  }

  async hasWithdrawn(id: string): Promise<boolean> {
    return (await this.#reader.open()).lasting.withdrawn.includes(id);
  }

  async pins(): Promise<Pin[]> {
    return pinsIn((await this.read()).lines);
  }

  /** Adds a line that every later record opens with. Pinning the same text again changes nothing. */
  async pin(text: string, author: "user" | "agent"): Promise<Pin> {
    const masked = await this.maskAndRemember(text.trim());
    let pin!: Pin;
    await this.change(async (head) => {
      const pins = pinsIn(replay(await this.#reader.allLines(head)).lines);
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
    if ((await earlier.#reader.open()).journal.isOld) await earlier.update();
    const other = await earlier.#reader.open();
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
    return cleanText(this.#options, await this.#reader.open(), text);
  }

  /** As `mask`. The values that it masks are from then on masked everywhere in the journal. */
  async maskAndRemember(text: string): Promise<string> {
    const masked = await this.mask(text);
    const line: Line = { id: "", at: 0, kind: "reply", author: "agent", text };
    if (masked === text) return text;
    return cleanText(
      this.#options,
      await this.change((head) => cleanLines(this.#options, head, [line])),
      text,
    );
  }

  /** Changes the head atomically. If another writer gets there first, `edit` runs again. */
  async change(edit: (head: JournalHead) => unknown): Promise<JournalHead> {
    let learned: Fingerprint[] = [];
    const head = await this.#store(async (head) => {
      const known = head.lasting.masked.length;
      await edit(head);
      learned = head.lasting.masked.slice(known);
      if (learned.length) await this.#maskStoredValues(head, learned);
      if (head.isStale)
        Object.assign(head, summarise(replay(await this.#reader.allLines(head)).lines), {
          isStale: undefined,
        });
    });
    if (learned.length && !this.#isDraft) await this.#maskInEarlierSessions(head, learned);
    return head;
  }

  async #store(edit: (head: JournalHead) => Promise<void>): Promise<JournalHead> {
    const place = this.#options;
    let head!: JournalHead;
    let isLastingNew = false;
    await update(pages.headCell(place), async (stored) => {
      head = await this.#reader.parse(stored);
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

  /** A value may have been stored before anything showed that it is a secret. */
  async #maskStoredValues(head: JournalHead, values: Fingerprint[]): Promise<void> {
    const replace = valueReplacer(values, MASK);
    await this.#rewrite(head, (lines) => Promise.all(lines.map((line) => mapTexts(line, replace))));
    await this.#maskSavedHandoff(head);
  }

  /** Only a session that holds one of the values is written to, since a write makes it look recent. */
  async #maskInEarlierSessions({ lasting }: JournalHead, values: Fingerprint[]): Promise<void> {
    const replace = valueReplacer(values, MASK);
    for (const session of lasting.continues) {
      const earlier = await this.#journalOf(session);
      if (!(await earlier.holds((stored) => replace(stored) !== stored))) continue;
      await earlier.#store((head) => {
        head.lasting.masked = mergeFingerprints(head.lasting.masked, values);
        return earlier.#maskStoredValues(head, values);
      });
    }
  }

  async #maskSavedHandoff(head: JournalHead): Promise<void> {
    const { store, key } = this.#options;
    await update(cellOf(store, key, "handoff"), (text) => text && cleanText(this.#options, head, text));
  }

  async #journalOf(session: string): Promise<Journal> {
    const { store, mask, journalOf } = this.#options;
    const journal = (await journalOf?.(session)) ?? new Journal({ store, mask, key: session });
    return this.#isDraft ? journal.draft({ masks: this.#options.masks }) : journal;
  }
}
