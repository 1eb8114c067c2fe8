import * as z from "zod/mini";
import { type HostFields, hostFields, type Session } from "../../state/session.ts";

const [number, string] = [z.number(), z.string()];

const schema = z.object({
  /** What the statusline has learned from its payloads. `used` is kept only while the transcript has no count. */
  statusline: z.optional(
    z.object({
      model: string,
      window: number,
      compactionWindow: z.optional(number),
      used: z.optional(number),
    }),
  ),
  /** The host's settings switch compaction off. They are too slow to read at each step. */
  neverCompacts: z.optional(z.boolean()),
  /** The ids of the conversation's last messages just before /compact or /clear, as the mod saw them. */
  lastMessages: z.optional(z.object({ at: number, ids: z.array(string) })),
});

export type ClaudeFields = z.infer<typeof schema>;

export const claudeFields: HostFields<ClaudeFields> = hostFields(schema);

/** After /clear the window is the same, but not the count. */
export function fieldsAfterClear(earlier: Session): ClaudeFields {
  const { statusline } = claudeFields.of(earlier);
  return { statusline: statusline && { ...statusline, used: undefined } };
}
