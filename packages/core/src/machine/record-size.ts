import { type Policy, tokensOf } from "../policy/policy.ts";
import { CHARACTERS_PER_TOKEN } from "../tokens.ts";
import type { ResetCause } from "./events.ts";

/** Shares of the limit. A record that stands alone also does the work of the host's summary. */
const DEFAULT_SHARE = { besideSummary: 0.08, alone: 0.1 };
/** In characters. A small model gets the least all the same, as far as that is within a fifth of its limit. */
const DEFAULT_SIZE = { least: 10_000, most: 60_000 };
/** A record that filled the fresh context would only bring on the next reset. */
const MAX_SHARE = 1 / 3;

/** No record can be made smaller than this many characters. */
export const LEAST_RECORD = 2500;

/** How many characters a record may have, in a context with this limit. */
export function recordSize({ record }: Policy, limit: number, cause: ResetCause): number {
  const context = limit * CHARACTERS_PER_TOKEN;
  const share = cause === "compaction" ? DEFAULT_SHARE.besideSummary : DEFAULT_SHARE.alone;
  const size = record.size
    ? Math.min(tokensOf(record.size, limit) * CHARACTERS_PER_TOKEN, context * MAX_SHARE)
    : Math.min(DEFAULT_SIZE.most, Math.max(context * share, Math.min(DEFAULT_SIZE.least, context / 5)));
  return Math.max(LEAST_RECORD, Math.floor(size));
}
