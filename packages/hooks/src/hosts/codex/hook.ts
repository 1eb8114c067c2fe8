import type { Messages } from "@context-guardian/core/internal";
import { contextAnswer, heldTurn, mergeMessages } from "../../command-hook/answer.ts";
import { endOfSession, hookOf, isRunByManifest, observe } from "../../command-hook/hook.ts";
import type { Payload } from "../../command-hook/payload.ts";
import type { Writes } from "../../handoff/shared-file.ts";
import type { Hook } from "../../runtime/node/run-hook.ts";
import type { AgentContext } from "../../sessions/context.ts";
import { unreportedCompaction } from "../../transcript/compaction.ts";
import { measure, transcriptOf } from "./measure.ts";
import { codexFormat } from "./rows.ts";

const cold = () => import("../../cold.ts");

/** Our manifest lifts Codex's cap on an answer, so a long handoff can come back whole. */
const room = () => (isRunByManifest() ? 30_000 : undefined);

export const codexHook: Hook = hookOf("codex", {
  SessionStart: async (context, payload) => contextAnswer("SessionStart", await start(context, payload)),
  UserPromptSubmit: (context, payload) => remind(context, "prompt", payload),
  PostToolUse: (context, payload) => remind(context, "step", payload),
  Stop: stop,
  SessionEnd: endOfSession,
});

async function start(context: AgentContext, payload: Payload): Promise<Messages> {
  const { reset, startSession, afterCodexClear } = await cold();
  if (payload.source === "compact") return reset(context, "compaction", room());
  const offer = await startSession(context, payload);
  return payload.source === "clear" ? afterCodexClear(context) : offer;
}

async function remind(context: AgentContext, moment: "step" | "prompt", payload: Payload) {
  // No SessionStart follows a subagent's compaction, and PostCompact cannot add context.
  const isUnrestored = context.agent && unreportedCompaction(context, transcriptOf(context), codexFormat);
  const restored = isUnrestored ? await (await cold()).restoreOnce(context, room()) : undefined;
  const observed = await observe(
    context,
    moment,
    payload,
    await measure(context, payload),
    writesOf(payload),
  );
  return contextAnswer(payload.hook_event_name, mergeMessages(restored, observed));
}

async function stop(context: AgentContext, payload: Payload) {
  const observed = await observe(context, "stopping", payload, await measure(context, payload));
  return heldTurn(observed) ?? contextAnswer("Stop", { toUser: observed.toUser });
}

/** Both a patch and a shell command come as `command`. */
function writesOf({ tool_name, tool_input }: Payload): Writes {
  const { command } = (tool_input ?? {}) as { command?: unknown };
  if (typeof command !== "string") return { attempted: [], commands: [] };
  if (tool_name !== "apply_patch") return { attempted: [], commands: [command] };
  const headers = command.matchAll(/^\*\*\* (?:Add File|Update File|Move to): (.+)$/gm);
  return { attempted: [...headers].map(([, path = ""]) => path.trim()), commands: [] };
}
