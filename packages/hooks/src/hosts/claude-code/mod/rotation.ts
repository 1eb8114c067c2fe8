import { awaitsRotation, continuationPrompt, reportOf } from "@context-guardian/core/internal";
import { sendEvent } from "../../../pipeline/send-event.ts";
import type { AgentContext } from "../../../state/context.ts";
import { isStartedByRun } from "../../../state/open-context.ts";
import { heartbeatOf } from "../abilities.ts";
import type { Engine, TurnEnd } from "./api.ts";
import { showToUser } from "./system.ts";

/** The restore is a command hook's work, and a session has a `pid` only if one of them has run. */
function isOursToRotate({ system, session, policy }: AgentContext): boolean {
  return (
    policy.enabled && policy.afterHandoff === "rotate" && !!session.pid && !isStartedByRun(system, session)
  );
}

/** Tells the command hooks, and our own steps, that the mod is alive and will rotate. */
export async function beat($: Engine, context: AgentContext): Promise<void> {
  if (!isOursToRotate(context)) return;
  const value = heartbeatOf(context);
  context.system.env.CONTEXT_GUARDIAN_HEARTBEAT = value;
  await $.env.set("CONTEXT_GUARDIAN_HEARTBEAT", value);
}

export async function rotateIfDue($: Engine, context: AgentContext, turn: TurnEnd): Promise<void> {
  if (!isOursToRotate(context) || !awaitsRotation(context.snapshot)) return;
  const { leaves, toUser } = await sendEvent(context, {
    type: "turnEnded",
    report: reportOf(turn.answer)?.report,
    interrupted: turn.reason !== "answer",
    busy: (await $.agent.list()).some(({ status }) => /^(pending|running|waiting)$/.test(status)),
  });
  showToUser($, toUser);
  if (leaves !== "rotation") return;

  await $.env.set("CONTEXT_GUARDIAN_ROTATING", context.session.id);
  try {
    await $.command.run({ command: "clear" });
  } finally {
    // Even if the clear failed, the work must go on.
    await $.prompt.submit({ text: continuationPrompt() });
  }
}
