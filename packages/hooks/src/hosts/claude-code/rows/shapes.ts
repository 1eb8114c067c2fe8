import * as z from "zod/mini";
import { anything, maybeText } from "../../../transcript/fields.ts";

/** Enough of any row to choose its schema. */
export interface Row {
  type?: unknown;
  subtype?: unknown;
  timestamp?: unknown;
  isSidechain?: unknown;
  compactMetadata?: { trigger?: unknown; preTokens?: unknown };
  attachment?: { type?: unknown; content?: unknown };
  toolUseResult?: { isAsync?: unknown; status?: unknown; task?: unknown; answers?: unknown };
  userFeedback?: unknown;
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
