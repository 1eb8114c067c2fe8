import * as z from "zod/mini";
import { linesBackwards, parseRow } from "../../pipeline/transcript/lines.ts";
import type { AgentContext } from "../../state/context.ts";
import { transcriptOf } from "./measure.ts";

const REACH = 16 * 1024 * 1024;
const ROW_START = 200;

/** Whether the turn runs in the read-only sandbox, as plain `codex exec` does in a project that is not trusted. */
export function isReadOnly(context: AgentContext): boolean {
  const row = z.object({ payload: z.object({ sandbox_policy: z.object({ type: z.literal("read-only") }) }) });
  for (const line of linesBackwards(transcriptOf(context), REACH)) {
    if (/"type": ?"turn_context"/.test(line.read(ROW_START)))
      return row.safeParse(parseRow(line.read())).success;
  }
  return false;
}
