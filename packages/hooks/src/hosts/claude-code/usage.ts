import * as z from "zod/mini";
import { maybeText } from "../../pipeline/transcript/fields.ts";

const count = z.nullish(z.number());
const counts = {
  input_tokens: count,
  cache_creation_input_tokens: count,
  cache_read_input_tokens: count,
  output_tokens: count,
};

/** A response's `usage`, as the transcript, the statusline, the Agent SDK and the headless stream all give it. */
export const usageSchema = z.nullish(
  z.object({ ...counts, iterations: z.nullish(z.array(z.object({ type: maybeText, ...counts }))) }),
);

/** The size of the request, whose cached parts are counted apart, and of the response. Zero if it is not given. */
export function countsOf(usage: z.infer<typeof usageSchema>): { used: number; output: number } {
  // With iterations, the top level may be their sum.
  const last =
    usage?.iterations?.findLast(({ type }) => type === "message" || type === "fallback_message") ?? usage;
  const cached = (last?.cache_creation_input_tokens ?? 0) + (last?.cache_read_input_tokens ?? 0);
  return { used: (last?.input_tokens ?? 0) + cached, output: last?.output_tokens ?? 0 };
}
