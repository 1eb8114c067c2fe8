import type { JournalHead, Limit, Reading } from "@context-guardian/core/internal";
import type { KnownLimit } from "./session.ts";

/** How full a context is, as its host tells it. */
export interface Measurement {
  reading: Reading;
  limit: Limit;
  /** The limit as it would be with nothing learned, and before the user's config is applied. */
  unlearned: Limit;
  window: { tokens: number; source: "host" | "config" | "model" | "assumed" | "revised" };
  model: string | undefined;
  /** The limit before the user's config is applied. It is stored, so that commands show the same figure. */
  knownLimit?: KnownLimit;
  /** The window that the payload named, whether or not it was believed. */
  reportedWindow?: number;
  /** The same for every tool of one response, so that parallel tools get one reminder. */
  stepId?: string;
  /** Files that the latest responses failed to write, where only the transcript tells. */
  failedWrites?: string[];
  /** What the agent said in its latest responses, last first. It may have put its handoff there. */
  replies?: string[];
  /** The part of `pending` that the host adds to every count until the next prompt. Set only where it does that. */
  surcharge?: number;
  /** The host is telling the agent how to get ready for the reset, and anything from us would contradict it. */
  isHostInstructing?: boolean;
  /** When the conversation was last compacted, if that was recent. The host may not have reported it. */
  compactedAt?: number;
  /** The count before that compaction, on a host that gives no warning of one. */
  compactedFrom?: number;
  /** Whether the conversation has gone further than a journal that was just brought up to date. */
  isAheadOf?(journal: JournalHead): boolean;
  /** Absent where a compaction would say nothing of the limit. */
  learning?: {
    /** Takes note of an automatic compaction at this many tokens. */
    learn(tokens: number): Promise<void>;
    /** What the user has not yet been told of a learned limit. It is given once. */
    takeNews(): Promise<string | undefined>;
  };
}

/** A limit that use has pushed past the window takes the window with it. */
export function windowAround({ tokens }: Limit, window: Measurement["window"]): Measurement["window"] {
  return tokens > window.tokens ? { tokens, source: "revised" } : window;
}
