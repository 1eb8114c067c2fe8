import type { Call } from "@context-guardian/core/internal";
import * as z from "zod/mini";
import { parseRow } from "../../pipeline/transcript/lines.ts";
import { dirname, join } from "../../runtime/path.ts";
import type { AgentContext } from "../../state/context.ts";
import { askingPermission } from "../../state/dialog.ts";

/** The host keeps each process's status in a file, beside the folder of its transcripts. */
export async function openDialog(
  { system, session }: AgentContext,
  openCalls: Call[],
): Promise<string | undefined> {
  const file = join(dirname(dirname(dirname(session.transcript))), "sessions", `${session.pid}.json`);
  const waiting = z.object({
    sessionId: z.literal(session.id),
    status: z.literal("waiting"),
    waitingFor: z.literal("permission prompt"),
  });
  if (!waiting.safeParse(parseRow((await system.read(file).catch(() => "")) ?? "")).success) return undefined;
  // The file does not say which call it is, and a subagent's is not among these.
  const [call, another] = openCalls;
  if (!call || another || call.agent) return askingPermission("a tool");
  return askingPermission(call.tool, call.command ?? call.edits?.[0] ?? call.reads?.[0] ?? call.input);
}
