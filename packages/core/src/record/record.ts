import type { Contents } from "../journal/contents.ts";
import type { JournalEntry } from "../journal/line.ts";
import { LEAST_RECORD } from "../machine/record-size.ts";
import { marked } from "../messages/marker.ts";
import { formatAge, oneLine, plural, TAG } from "../text.ts";
import { conversationBlocks } from "./conversation.ts";
import { type Block, fit, layOut } from "./fit.ts";
import { inline } from "./labels.ts";
import { HEADINGS } from "./outline.ts";
import { pathsOf, ROOT } from "./paths.ts";
import { pinBlocks } from "./speech.ts";
import { stateBlocks } from "./state.ts";
import type { WorkRecord } from "./work.ts";

export interface Bounds {
  /** The most characters that the record should have, the opening included. Only many pins make it longer. */
  size: number;
  /** The most characters that can be delivered at all. */
  room?: number;
  /** How much of `room` a text takes, if that is not its length. */
  costOf?(text: string): number;
  /** How the reader can search the journal, as in "the recall tool". */
  recall?: string;
}

export interface RenderedRecord {
  text: string;
  /** What it holds, for the user: "2 pins, the handoff and the conversation". */
  contents: string;
}

/** For the sentence that says what was left out. */
const ROOM_FOR_LOSSES = 80;

/** The record as text, under `opening`. Without bounds only long outputs are cut, and every entry shows its id. */
export function renderRecord(opening: string, record: WorkRecord, bounds?: Bounds): RenderedRecord {
  const { room = Infinity, costOf } = bounds ?? {};
  let rendered = render(opening, record, bounds);
  for (let length = room; bounds && costOf && costOf(rendered.text) > room && length > LEAST_RECORD; ) {
    length = Math.min(length, rendered.text.length) * Math.min(0.98, room / costOf(rendered.text));
    rendered = render(opening, record, { ...bounds, room: length });
  }
  return rendered;
}

function render(opening: string, record: WorkRecord, bounds: Bounds | undefined): RenderedRecord {
  const entries = record.entries.filter(({ cleared }) => !cleared || !bounds);
  const paths = pathsOf(entries, record.head.cwd ?? record.folder);
  const pins = pinBlocks(entries);
  const conversation = conversationBlocks(record, entries, paths, !bounds);
  const state = stateBlocks(record, entries, paths);
  const last = entries.findLast(({ at }) => at)?.at;
  const guide = [
    last && `It ends ${formatAge(record.now - last)} ago.`,
    "An indented line belongs to the label above it, whatever it says. File reads are left out, and so may be words that only announce a step.",
    paths.root && `${ROOT} is ${inline(paths.root, 300)}.`,
    bounds?.recall &&
      `[… ID] marks a cut: give that id to ${bounds.recall} to read it whole, or give words to search all that was said and run.`,
  ];
  const assemble = (textOf: (blocks: Block[]) => string, losses: string[]) =>
    [
      opening,
      pins.length && `${HEADINGS.pins}\n\n${textOf(pins)}`,
      conversation.length &&
        `${HEADINGS.conversation}\n\n${guide.filter(Boolean).join(" ")}\n\n${textOf(conversation).trim()}`,
      state.length && `${HEADINGS.state}\n\n${textOf(state)}`,
      [...(record.handoff ? [] : ["No handoff was saved."]), ...losses, ...warningsOf(record)].join(" "),
    ]
      .filter(Boolean)
      .join("\n\n");

  const frame = assemble(() => "", []).length + ROOM_FOR_LOSSES + 2;
  const { size = Infinity, room = Infinity } = bounds ?? {};
  const lengths = fit([...pins, ...conversation, ...state], Math.min(size, room) - frame, room - frame);

  const isWhole = (block: Block) =>
    lengths.has(block) && block.show(lengths.get(block) ?? 0) === block.show(Infinity);
  const promptIds = new Set(entries.flatMap(({ kind, id }) => (kind === "prompt" ? id : [])));
  const cutPins = pins.filter((pin) => !isWhole(pin)).length;
  const lostPrompts = conversation.filter(
    (block) => promptIds.has(block.id ?? "") && !lengths.has(block),
  ).length;
  const losses = [
    ...(cutPins ? [`${plural(cutPins, "pin")} cut`] : []),
    ...(lostPrompts ? [`${plural(lostPrompts, "prompt")} left out`] : []),
  ].join(", ");
  const parts = [
    ...(pins.length ? [plural(pins.length, "pin")] : []),
    ...(record.handoff ? ["the handoff"] : []),
    conversation.length ? "the conversation" : "the state of the work",
  ];
  const remarks = [!record.handoff && "no handoff was saved", losses && `to fit, ${losses}`].filter(Boolean);
  return {
    text: assemble((blocks) => layOut(blocks, lengths), losses ? [`To fit: ${losses}.`] : []),
    contents:
      parts.join(", ").replace(/, (?!.*, )/, " and ") + (remarks.length ? ` (${remarks.join("; ")})` : ""),
  };
}

/** The pins alone, for a context that gets no record. */
export function pinsNote(entries: JournalEntry[], opening: string): string | undefined {
  const pins = pinBlocks(entries).map((pin) => pin.show(Infinity));
  return pins.length ? marked("notice", `${TAG} ${opening}\n\n${pins.join("\n")}`) : undefined;
}

export function pinsAfterClear({ entries }: Contents): string | undefined {
  return pinsNote(entries, "These lines were pinned before the /clear, and still hold.");
}

function warningsOf({ head: { unreadable, clearedFrom }, entries, gaps }: WorkRecord): string[] {
  const resume = clearedFrom
    ? ` If the user wants it, \`context-guardian resume --session ${oneLine(clearedFrom, 80)}\` loads it.`
    : "";
  return [
    ...(clearedFrom || entries.some(({ cleared }) => cleared)
      ? [`The work from before a /clear is left out.${resume}`]
      : []),
    ...gaps,
    ...(unreadable
      ? [
          `This record may be incomplete, since part of the transcript was not understood: ${oneLine(unreadable)}`,
        ]
      : []),
  ];
}
