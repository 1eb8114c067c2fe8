import type { HookHost, Outcome, StartSource } from "../../pipeline/host.ts";
import type { AgentContext } from "../../state/context.ts";
import { type HookAnswer, hookAnswer } from "../shared/command-hook/answer.ts";
import { eventOf } from "./events.ts";
import { findForkParent } from "./fork.ts";
import { claudeCode } from "./host.ts";
import { forgetHostLimits } from "./limit.ts";
import { measure } from "./measure.ts";
import { addressOf, type Payload, parsePayload } from "./payload.ts";
import { recordMissedRewind } from "./rewind.ts";
import { claudeFields } from "./session-fields.ts";
import { claudeMemRemark, isCompactionSwitchedOff } from "./settings.ts";
import { runSkill } from "./skills.ts";
import { findStanding } from "./standing.ts";
import { hintAtStatusline } from "./statusline-hint.ts";

/** The most characters that a mod has been seen to pass on whole. */
const ROOM_IN_MOD = 72_000;

/** Claude Code's command hook. */
export const claudeHook: HookHost<Payload, HookAnswer> = {
  ...claudeCode,
  parse(system, input) {
    const payload = parsePayload(input);
    const event = eventOf(payload);
    const isForMod = event?.type === "compactionProposed" || event?.type === "recordLost";
    return (
      event && {
        address: addressOf(system, payload),
        event,
        payload,
        room: isForMod ? ROOM_IN_MOD : undefined,
      }
    );
  },
  measure,
  answer,
  prepareSession,
  findForkParent,
  recordMissedRewind,
  findStanding,
  whySummarised: ({ system, session }) =>
    system.env.CONTEXT_GUARDIAN_ASKED === session.id
      ? undefined
      : "that needs the mod, which Claude Code holds back under managed settings, on Team and Enterprise logins, and in old versions",
  runSkill,
  emergencyRemark: claudeMemRemark,
};

function answer(outcome: Outcome, { hook_event_name: hookEventName, last_row }: Payload): HookAnswer {
  // These answers are for our mod.
  if (last_row || outcome.inPlaceOfSummary)
    return { inPlaceOfSummary: outcome.inPlaceOfSummary, systemMessage: outcome.toUser };
  // What PreCompact prints as plain text goes to the summariser.
  if (outcome.toSummariser) return outcome.toSummariser;
  if (!outcome.approved) return hookAnswer(outcome, hookEventName);
  const approval =
    hookEventName === "PermissionRequest"
      ? { decision: { behavior: "allow" } }
      : {
          permissionDecision: "allow",
          permissionDecisionReason: "context-guardian's own file for this context",
        };
  return { hookSpecificOutput: { hookEventName, ...approval } };
}

async function prepareSession(context: AgentContext, source: StartSource): Promise<void> {
  const { system, session } = context;
  // A resumed session may run with other flags this time, or without the mod.
  const isResumed = source === "resume";
  await claudeFields.update(system, session, {
    neverCompacts: await isCompactionSwitchedOff(system),
    ...(isResumed && { statusline: undefined }),
  });
  if (isResumed) await forgetHostLimits(context);
  if (source === "startup") await hintAtStatusline(context);
}
