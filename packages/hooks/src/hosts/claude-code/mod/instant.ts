import { type MessageKind, marked, NO_SUMMARY, resetsIn, TAG } from "@context-guardian/core/internal";
import { checkForNewHandoff, decidesToSkipSummary } from "../../../pipeline/send-event.ts";
import type { AgentContext } from "../../../state/context.ts";
import type { Payload } from "../payload.ts";
import type { ClassicResult, Compacted, Compaction, Engine, Message, Next } from "./api.ts";
import { withAgent } from "./context.ts";
import { runOthers } from "./stand-down.ts";
import { answerThroughCli, showToUser } from "./system.ts";

// If a mod answers `session.compact` at once, no PreCompact hook runs, not even the user's. So the host is left to
// begin its own compaction. When all of those hooks have run, ours blocks it, and we answer in its place. If we do
// not block it, the host goes on to its summary as if we were not there.

const BLOCKED = `${TAG} No summary is needed.`;

/** By agent: the compactions that we mean to answer, and then what each new context is to be given. */
const intended = new Set<string | undefined>();
const prepared = new Map<string | undefined, string[]>();

export async function onCompaction(
  $: Engine,
  event: Compaction,
  next: Next<Compaction, Compacted>,
): Promise<Compacted> {
  const { agentId, trigger } = event;
  prepared.delete(agentId);
  const kept = await withAgent($, agentId, async (context) =>
    (await skipsSummary($, context, event)) ? latestStepOf($, event) : undefined,
  );
  if (!kept) return next(event);
  // The host may write a summary ahead of time, for a compaction that has not come yet.
  if (trigger === "precompute") return { skip: BLOCKED };

  intended.add(agentId);
  const result = await next(event).finally(() => intended.delete(agentId));
  if (result.skip?.includes(BLOCKED))
    return { messages: [{ role: "user", text: NO_SUMMARY, toolUses: [] }, ...kept] };
  prepared.delete(agentId);
  return result;
}

async function skipsSummary(
  $: Engine,
  context: AgentContext,
  { instructions }: Compaction,
): Promise<boolean> {
  // Most users never ask for it, and are spared the look at the handoff.
  if (context.policy.compaction !== "instant") return false;
  // If a summary follows, the command hook can tell from this that the mod was not at fault.
  await $.env.set("CONTEXT_GUARDIAN_ASKED", context.session.id);
  await checkForNewHandoff(context);
  return decidesToSkipSummary(context, !!instructions?.trim());
}

/**
 * The latest response, and all that has followed it. Each of its blocks is a message, and the result of one call can
 * stand before the next call, so only the form in which the model gets them shows where it begins.
 */
async function latestStepOf($: Engine, { messages, agentId }: Compaction): Promise<Message[]> {
  const sent = await $.session.messages({ as: "api", last: 2, agentId });
  const blocks = sent.findLast(({ role }) => role === "assistant")?.content ?? [];
  const firstCall = blocks.find(({ type }) => type === "tool_use")?.id;
  const within = messages.findLastIndex(({ role, toolUses }) =>
    firstCall ? toolUses.some(({ tool_use_id }) => tool_use_id === firstCall) : role === "assistant",
  );
  if (within < 0) throw new Error("The latest response is not among the messages to compact");
  return messages.slice(messages.findLastIndex(({ role }, i) => i < within && role !== "assistant") + 1);
}

/** Runs the PreCompact hooks, and then stops the host's own compaction if ours is ready. */
export async function beforeSummary(
  $: Engine,
  event: Payload,
  next: Next<Payload, ClassicResult>,
): Promise<ClassicResult> {
  const agentId = event.agent_id;
  const isIntended = intended.has(agentId);
  const result = await runOthers($, event.session_id, isIntended, () => next(event));
  if (!isIntended || result.block !== undefined) return result;
  const notes = await withAgent($, agentId, async () => {
    const recent = await $.session.messages({ last: 1, agentId });
    const last_row = Array.isArray(recent) ? recent.at(-1)?.uuid : undefined;
    return last_row ? askForNotes($, { ...event, last_row }) : undefined;
  });
  if (!notes) return result;
  prepared.set(agentId, notes);
  return { ...result, block: BLOCKED };
}

/** What a context that an instant compaction has just opened is to be given, as a hook's context. */
export function takePrepared({ source, agent_id }: Payload): string[] | undefined {
  const notes = source === "compact" ? prepared.get(agent_id) : undefined;
  if (notes) prepared.delete(agent_id);
  return notes;
}

/** The record follows the latest step, so a rewind to a prompt or command of that step takes it away. */
export async function hasLostRecord($: Engine, { policy, snapshot }: AgentContext): Promise<boolean> {
  if (policy.compaction !== "instant" || !resetsIn(snapshot)) return false;
  const sent = await $.session.messages({ as: "api", last: 4 });
  const holds = (value: unknown, kind: MessageKind) =>
    JSON.stringify(value).includes(marked(kind, "").trim());
  return holds(sent.slice(0, 1), "instant") && !holds(sent, "restore");
}

export async function askForNotes($: Engine, event: Payload): Promise<string[] | undefined> {
  const answer = await answerThroughCli($, event);
  showToUser($, answer.systemMessage);
  return answer.inPlaceOfSummary;
}
