import type { Limit, Reading } from "@context-guardian/core/internal";
import type { AgentContext } from "../sessions/context.ts";
import type { TranscriptFormat } from "../transcript/tail.ts";

export interface Measurement {
  reading: Reading;
  limit: Limit;
  window: { tokens: number; source: "host" | "config" | "model" | "assumed" | "revised" };
  model: string | undefined;
}

/** What checkpoints, restores and reports need to know about a host. `hosts.ts` lists them. */
export interface Host {
  name: string;
  /** The most characters that one hook answer can put before the model. */
  room: number;
  /** For a host without our skills: the command that opens a session with its argument as the first prompt. */
  launcher?: string;
  /** Whether a row could come only from this host's transcripts. */
  recognises(row: unknown): boolean;
  format(subagent: boolean): TranscriptFormat;
  transcriptOf(context: AgentContext): string;
  /** How full a context is now, from its transcript and without any payload. Writes nothing. */
  measure(context: AgentContext): Promise<Measurement>;
}
