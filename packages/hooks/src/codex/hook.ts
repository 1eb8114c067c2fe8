import type { Words } from "@context-guardian/core/internal";
import { endOfSession, hookOf, isRunByManifest, observe } from "../confined/hook.ts";
import type { Payload } from "../confined/payload.ts";
import { unreportedCompaction } from "../confined/unreported.ts";
import { contextAnswer, heldTurn, together } from "../guard/answer.ts";
import type { Guarded } from "../guard/context.ts";
import type { Writes } from "../guard/shared-handoff.ts";
import type { Hook } from "../node/run-hook.ts";
import { measure, transcriptOf } from "./measure.ts";
import { codexDialect } from "./rows.ts";

const cold = () => import("../cold.ts");

/** Our manifest lifts Codex's cap on an answer, so a long handoff can come back whole. */
const room = () => (isRunByManifest() ? 30_000 : undefined);

export const codexHook: Hook = hookOf("codex", {
  SessionStart: async (guarded, payload) => contextAnswer("SessionStart", await start(guarded, payload)),
  UserPromptSubmit: (guarded, payload) => remind(guarded, "prompt", payload),
  PostToolUse: (guarded, payload) => remind(guarded, "step", payload),
  Stop: stop,
  SessionEnd: endOfSession,
});

async function start(guarded: Guarded, payload: Payload): Promise<Words> {
  const { reset, startSession, afterCodexClear } = await cold();
  if (payload.source === "compact") return reset(guarded, "compaction", room());
  const offer = await startSession(guarded, payload);
  return payload.source === "clear" ? afterCodexClear(guarded) : offer;
}

async function remind(guarded: Guarded, moment: "step" | "prompt", payload: Payload) {
  // No SessionStart follows a subagent's compaction, and PostCompact cannot add context.
  const isUnrestored = guarded.agent && unreportedCompaction(guarded, transcriptOf(guarded), codexDialect);
  const restored = isUnrestored ? await (await cold()).restoreOnce(guarded, room()) : undefined;
  const observed = await observe(
    guarded,
    moment,
    payload,
    await measure(guarded, payload),
    writesOf(payload),
  );
  return contextAnswer(payload.hook_event_name, together(restored, observed));
}

async function stop(guarded: Guarded, payload: Payload) {
  const observed = await observe(guarded, "stopping", payload, await measure(guarded, payload));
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
