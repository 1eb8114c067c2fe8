import type { Activity } from "@context-guardian/core/internal";
import * as z from "zod/mini";
import { anything, maybeText } from "../../../pipeline/transcript/fields.ts";

/** What the host says of who wrote a text in the user's role. Older versions have only `isMeta`. */
export interface Marks {
  isMeta?: unknown;
  origin?: { kind?: unknown } | null;
  promptSource?: unknown;
  /** Set on the text that a command expands to. */
  turnCompanion?: unknown;
}

/** Enough of any row to choose its schema. */
export interface Row extends Marks {
  type?: unknown;
  subtype?: unknown;
  timestamp?: unknown;
  version?: unknown;
  uuid?: string;
  parentUuid?: string | null;
  logicalParentUuid?: string | null;
  /** A compaction that a mod answers writes the rows that it keeps again, each with a new `uuid`. */
  copyOf?: string;
  /** `hook` for a message that such a mod has written. */
  rowSource?: unknown;
  sessionId?: string;
  isSidechain?: unknown;
  content?: unknown;
  message?: { content?: string | Block[] };
  operation?: unknown;
  compactMetadata?: {
    trigger?: unknown;
    preTokens?: unknown;
    durationMs?: unknown;
    messagesSummarized?: unknown;
  };
  attachment?: Record<string, unknown>;
  /** The tool's own record of its result. For a failed call it is a string. */
  toolUseResult?: Record<string, unknown>;
  userFeedback?: unknown;
  /** Set on the prompt that the host writes when the user approves a plan and clears the context. */
  planContent?: unknown;
  planFeedback?: unknown;
  imagePasteIds?: unknown;
  worktreeSession?: { worktreePath?: unknown } | null;
}

export interface Block {
  type: string;
  text?: string;
  id?: string;
  name?: string;
  input?: unknown;
  tool_use_id?: string;
  content?: unknown;
  is_error?: unknown;
}

export const content: z.ZodMiniType<string | Block[]> = z.union([
  z.string(),
  z.array(
    z.object({
      type: z.string(),
      text: maybeText,
      id: maybeText,
      name: maybeText,
      input: anything,
      tool_use_id: maybeText,
      content: anything,
      is_error: anything,
    }),
  ),
]);

/** For the schema of a rare row, which is then built only when one comes. */
export function lazily<T>(build: () => T): () => T {
  let built: T | undefined;
  return () => (built ??= build());
}

/** The texts of a string, or of a list of strings and text blocks. */
export function textsOf(content: unknown): string[] {
  const parts: unknown[] = Array.isArray(content) ? content : [content];
  const texts = parts.map((part) => (part as { text?: unknown } | null)?.text ?? part);
  return texts.filter((text) => typeof text === "string");
}

/** Whether a row may be of a version before 2.1.287, which has a field for all that the user says. */
export function isOlderRow({ version = "0" }: Row): boolean {
  return `${version}`.localeCompare("2.1.287", "en", { numeric: true }) < 0;
}

export function unreadable({ type, version = "of an unknown version" }: Row, at: number): Activity {
  return { type: "unreadable", at, what: `${type} messages in the transcript of Claude Code ${version}` };
}
