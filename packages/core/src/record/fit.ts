/** One thing in a record: an entry, or a list of what is true now. */
export interface Block {
  /** Decides when it gets its room. See `fit`. */
  tier: "pin" | "state" | "inHand" | "speech" | "call";
  /** Its start is shown before the rest of its tier gets any room. */
  isLandmark?: boolean;
  /** Its share does not shrink as it gets older. */
  isAgeless?: boolean;
  /** Its share of the room, against the others of its tier. */
  weight: number;
  /** The entry to name if it is left out. Without one it goes unmarked. */
  id?: string;
  /** Its label, and about `length` characters of its text. */
  show(length: number): string;
}

/** A block whose share is smaller than this is left out. */
const LEAST = 80;
/** An entry with this many after it has half the share of the latest. */
const HALF_SHARE_AT = 100;
/** Pins leave at least this much of the room that a host allows. */
const KEPT_FROM_PINS = 1200;

/**
 * Decides how much of each block is shown. Pins are whole. The lists of what is true now and the work in hand come
 * next, then the start of every prompt and of what matters in the turn in progress. Calls may take a third of what
 * is left; speech takes what it needs, and calls the rest. Within each step, the newer get more than the older.
 *
 * @param size The characters to stay within. Pins that take more than half of them are given extra room.
 * @param room The characters that can never be passed.
 * @returns The length to show of each block that is not left out.
 */
export function fit(blocks: Block[], size: number, room: number): Map<Block, number> {
  if (size === Infinity) return new Map(blocks.map((block) => [block, Infinity]));
  let lengths = new Map<Block, number>();
  const used = () => measure(blocks, (block) => lengths.get(block), Infinity);
  const of =
    (...tiers: Array<Block["tier"]>) =>
    ({ tier }: Block) =>
      tiers.includes(tier);

  lengths = grow(blocks, lengths, of("pin"), room - Math.min(KEPT_FROM_PINS, room / 2));
  const total = Math.min(room, Math.max(size, used() + size / 2));
  const give = (share: number, chosen: (block: Block) => boolean, most?: number) => {
    const before = used();
    lengths = grow(blocks, lengths, chosen, before + (total - before) * share, most);
  };
  give(1 / 5, of("state"));
  give(4 / 5, of("inHand"));
  give(3 / 4, ({ isLandmark }) => !!isLandmark, LEAST);
  give(1 / 3, of("call"));
  give(1, of("state", "inHand", "speech"));
  give(1, of("call"));
  return lengths;
}

/** Lengthens the chosen blocks, each by its share, as far as all blocks together stay within `limit`. */
function grow(
  blocks: Block[],
  lengths: Map<Block, number>,
  chosen: (block: Block) => boolean,
  limit: number,
  most: number = Math.max(LEAST, limit),
): Map<Block, number> {
  const shares = new Map<Block, number>();
  for (const [i, block] of blocks.entries()) {
    const age =
      !block.isAgeless && (block.tier === "speech" || block.tier === "call") ? blocks.length - 1 - i : 0;
    if (chosen(block)) shares.set(block, block.weight / (1 + age / HALF_SHARE_AT));
  }
  const lengthsAt = (level: number) => (block: Block) => {
    const length = Math.min(most, level * (shares.get(block) ?? 0));
    return length >= Math.max(LEAST, lengths.get(block) ?? 0) ? length : lengths.get(block);
  };
  let [fits, tooHigh] = [1e-3, 1e9];
  while (tooHigh / fits > 1.002) {
    const level = Math.sqrt(fits * tooHigh);
    if (measure(blocks, lengthsAt(level), limit) <= limit) fits = level;
    else tooHigh = level;
  }
  const grown = new Map(lengths);
  for (const block of shares.keys()) {
    const length = lengthsAt(fits)(block);
    if (length) grown.set(block, length);
  }
  return grown;
}

type LengthOf = (block: Block) => number | undefined;

/** Stops counting past `limit`, so that of a long journal only the end is ever laid out. */
function measure(blocks: Block[], lengthOf: LengthOf, limit: number): number {
  let size = 0;
  for (const text of latestFirst(blocks, lengthOf)) {
    size += text.length + 1;
    if (size > limit) break;
  }
  return size;
}

/** The blocks as text, with a mark for each run of entries that is left out. */
export function layOut(blocks: Block[], lengths: Map<Block, number>): string {
  return [...latestFirst(blocks, (block) => lengths.get(block))].reverse().join("\n");
}

function* latestFirst(blocks: Block[], lengthOf: LengthOf): Generator<string> {
  let [missing, first] = [0, ""];
  const mark = () => `[… ${missing > 1 ? `${missing} entries from ` : ""}${first}]`;
  for (let i = blocks.length - 1; i >= 0; i--) {
    const block = blocks[i] as Block;
    const length = lengthOf(block);
    if (length) {
      if (missing) yield mark();
      missing = 0;
      yield block.show(length);
    } else if (block.id) [missing, first] = [missing + 1, block.id];
  }
  if (missing) yield mark();
}
