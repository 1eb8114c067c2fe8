import * as z from "zod/mini";
import { parseStored } from "../stored.ts";

export const STATES = ["normal", "headsUp", "windDown", "emergency", "handedOff"] as const;
export type State = (typeof STATES)[number];

// Each zod schema costs start-up time, so the leaves are shared.
const [number, string, boolean] = [z.number(), z.string(), z.boolean()];
const [strings, maybeNumber, maybeString] = [z.array(string), z.nullable(number), z.nullable(string)];

/** A handoff that was saved. */
const saveSchema = z.object({
  at: number,
  path: maybeString,
  digest: string,
  /** How full the context was. */
  tokens: number,
  /** The value of `resets` at the time, which tells the context that wrote it. */
  resets: number,
  /** The count has dropped since, so `tokens` no longer tells how much work came after it. */
  beforeFall: boolean,
  /** The same text as the previous context's handoff. */
  repeats: boolean,
});

/** The part of the memory that covers one context, from its start to its reset. */
const climbShape = {
  startedAt: maybeNumber,
  /** Counted and pending tokens together. */
  tokens: number,
  /** The provider's last count, if it gave one. */
  used: maybeNumber,
  /** The highest percent since the last fall, which is a large drop of the count without a reset. */
  peak: number,
  /** The count of the context's first response: null until there is one, zero if it was missed. */
  firstCount: maybeNumber,
  /** Set from a reset until a fall. */
  afterReset: boolean,
  /** When a handoff that is not yet saved became due, and whether a turn has been continued once to ask for it. */
  crossing: z.nullable(z.object({ at: number, heldTurn: boolean })),
  /** The digest of each handoff file when it was last saved. */
  seen: z.record(string, string),
  /** A handoff file has been seen, whatever it held. */
  sighted: boolean,
  /** The id of the latest step. */
  lastStep: maybeString,
  /** The latest steps that have had their one reminder. */
  reminded: strings,
  /** How many prompts the user has typed. */
  prompts: number,
  /** The nudges that were given, such as "35 prompts". */
  nudged: strings,
  /** The running skill, the tokens at its start, and whether it was reported as over its budget. */
  skill: z.nullable(z.object({ name: string, from: number, noted: boolean })),
  /** A tool has run that did not save a handoff. */
  worked: boolean,
  /** The user asked for a handoff. */
  requested: boolean,
  /** The agent was asked to end this turn so that the context can rotate. */
  toldToEnd: boolean,
};

const memorySchema = z.object({
  ...climbShape,
  resets: number,
  /** How many earlier contexts left a handoff file. */
  files: number,
  /** Set from a reset until the next event. */
  justResetAt: maybeNumber,
  /** Rotations since the user last typed. */
  rotations: number,
  /** Contexts in a row that filled up with no handoff. */
  overflows: z.optional(number),
  lastSave: z.nullable(saveSchema),
  /** Zero until the first reading. */
  limit: number,
  limitAssumed: z.optional(boolean),
  /** At the limit the host refuses requests, and does not compact. */
  refuses: boolean,
  canRotate: boolean,
  hostCompacts: z.optional(boolean),
  saidCannotRotate: boolean,
});

const snapshotSchema = z.object({ version: z.literal(1), state: z.enum(STATES), memory: memorySchema });

export type Save = z.infer<typeof saveSchema>;
export type Memory = z.infer<typeof memorySchema>;
export type Climb = Pick<Memory, keyof typeof climbShape>;
/** One agent's state, as plain JSON. Beyond `version` and `state`, treat it as opaque. */
export type Snapshot = z.infer<typeof snapshotSchema>;

export const NEW_CLIMB: Climb = {
  startedAt: null,
  tokens: 0,
  used: null,
  peak: 0,
  firstCount: null,
  afterReset: false,
  crossing: null,
  seen: {},
  sighted: false,
  lastStep: null,
  reminded: [],
  prompts: 0,
  nudged: [],
  skill: null,
  worked: false,
  requested: false,
  toldToEnd: false,
};

export const INITIAL_SNAPSHOT: Snapshot = {
  version: 1,
  state: "normal",
  memory: {
    ...NEW_CLIMB,
    resets: 0,
    files: 0,
    justResetAt: null,
    rotations: 0,
    lastSave: null,
    limit: 0,
    refuses: false,
    canRotate: false,
    saidCannotRotate: false,
  },
};

export function parseSnapshot(text: string): Snapshot {
  return parseStored(snapshotSchema, text, "the snapshot");
}

export function isDue(state: State): boolean {
  return state === "windDown" || state === "emergency";
}
