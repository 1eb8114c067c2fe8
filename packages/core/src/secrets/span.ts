export const MASK = "[masked]";

/** Where a secret stands in a text. `end` is the first position after it. */
export type Span = readonly [start: number, end: number];
