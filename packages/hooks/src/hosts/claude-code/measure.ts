import { estimateTokens, hasWorked, type Reading, resetsIn } from "@context-guardian/core/internal";
import { couldLagMatter, measureWithRetries } from "../../pipeline/transcript/lag.ts";
import { rowsBackwards } from "../../pipeline/transcript/lines.ts";
import { readTail, type Tail } from "../../pipeline/transcript/tail.ts";
import { dirname, join } from "../../runtime/path.ts";
import type { AgentContext } from "../../state/context.ts";
import { safeName } from "../../state/folder.ts";
import type { Measurement } from "../../state/measurement.ts";
import { canRotate, OVERHEAD } from "./abilities.ts";
import { findLimit } from "./limit.ts";
import { isKnownModel } from "./models.ts";
import { type Payload, usesOf } from "./payload.ts";
import { claudeFormat } from "./rows/index.ts";
import type { Row } from "./rows/shapes.ts";
import { claudeFields } from "./session-fields.ts";
import { resultTokens } from "./tools.ts";

export interface StepMeasure extends Measurement {
  tail: Tail;
}

/** The host flushes its transcript every 100 ms. */
const RAPID = 1000;
/** On a busy machine it may take this long. */
const LONGEST_LAG = 5000;
const LAST_ROW_REACH = 16 * 1024 * 1024;

export function transcriptOf({ session, agent }: AgentContext): string {
  if (!agent) return session.transcript;
  return join(
    dirname(session.transcript),
    safeName(session.id),
    "subagents",
    `agent-${safeName(agent)}.jsonl`,
  );
}

/**
 * Whether the statusline's count may stand in for the transcript's. Its payload keeps the old count after a
 * compaction, so it is believed only in a session's first context.
 */
export function mayUseShownCount({ agent, snapshot }: AgentContext, tail: Tail): boolean {
  return !agent && !tail.response && !tail.compaction && resetsIn(snapshot) === 0;
}

/** Measures a context from its transcript's tail and, if there is one, the payload in hand. */
export async function measure(context: AgentContext, payload?: Payload): Promise<StepMeasure> {
  // The last rows before a compaction reach the disk up to 100 ms late.
  if (payload?.last_row) {
    const isWritten = await measureWithRetries(
      context,
      async () => holdsRow(context, payload.last_row),
      (found) => !found,
    );
    return { ...(await measureNow(context, payload)), isAheadOf: () => !isWritten };
  }
  if (payload?.hook_event_name === "PreCompact") await context.system.sleep(120);
  const awaited = payload && usesOf(payload).at(-1)?.tool_use_id;
  return measureWithRetries(
    context,
    () => measureNow(context, payload),
    ({ tail, reading }) => !!awaited && !tail.calls.includes(awaited) && isWorthWaiting(context, reading),
  );
}

/** Waits until the transcript has a call that the agent is making, and so all that came before it. */
export async function waitForCall(context: AgentContext, id: string): Promise<void> {
  const { system, session, agent } = context;
  // A host that keeps no transcript is not waited for as long.
  const patience = (await system.stat(session.transcript)) ? LONGEST_LAG : undefined;
  const readNow = async () => readTail(transcriptOf(context), claudeFormat(!!agent));
  await measureWithRetries(context, readNow, ({ calls }) => !calls.includes(id), patience);
}

function holdsRow(context: AgentContext, id: string | undefined): boolean {
  for (const row of rowsBackwards(transcriptOf(context), LAST_ROW_REACH))
    if ((row as Row | undefined)?.uuid === id) return true;
  return false;
}

/** Waiting can double the hook's cost, so it is done only where the missing rows could change what is said. */
async function isWorthWaiting(context: AgentContext, reading: Reading): Promise<boolean> {
  const { system, snapshot } = context;
  const file = await system.stat(transcriptOf(context));
  // A context's first response may hold any count. If there is no file after that, none is being kept.
  if (!hasWorked(snapshot) && reading.used === null) return true;
  if (!file) return false;
  // When steps come this fast, several of them may be missing.
  if (Math.abs(Date.now() - file.modifiedAt) < RAPID) return true;
  return couldLagMatter(context, reading);
}

async function measureNow(context: AgentContext, payload: Payload | undefined): Promise<StepMeasure> {
  const { session, agent } = context;
  const tail = readTail(transcriptOf(context), claudeFormat(!!agent));
  const { response } = tail;
  const uses = payload ? usesOf(payload) : [];

  let added = payload?.hook_event_name === "UserPromptSubmit" ? estimateTokens(payload.prompt) : 0;
  let pending = (response?.output ?? 0) + tail.tokensSince + added;
  for (const use of uses) {
    const [input, result] = [estimateTokens(use.tool_input), resultTokens(use)];
    const id = use.tool_use_id ?? "";
    pending += (response && tail.calls.includes(id) ? 0 : input) + (tail.answered.has(id) ? 0 : result);
    added += (response ? 0 : input) + result;
  }

  const remembered = agent ? undefined : sessionModel(session.model, response?.model);
  const used = response?.used ?? null;
  // The statusline lags by a step or more, so its count is only a floor for the estimate.
  const atLeast = (mayUseShownCount(context, tail) && claudeFields.of(session).statusline?.used) || 0;
  const overhead = Math.max(OVERHEAD, atLeast);
  const reportedWindow = payload?.context_window?.context_window_size || undefined;
  const found = await findLimit(context, {
    model: payload?.model || remembered || response?.model,
    window: reportedWindow,
    version: response?.version,
    used,
    atLeast,
  });
  const { tokens: limit, atLimit } = found.limit;
  const first = uses[0]?.tool_use_id;
  return {
    ...found,
    reportedWindow,
    tail,
    // A denied write fires no PostToolUse, so only the transcript tells of it.
    failedWrites: tail.failedWrites,
    replies: tail.replies,
    compactedAt: tail.compaction?.at,
    // A batch, its single events and the mod all agree on the id of the first call.
    stepId: first && !payload?.tool_calls && tail.calls.includes(first) ? tail.calls[0] : first,
    reading: { used, pending, added, overhead, limit, atLimit, canRotate: canRotate(context) },
  };
}

/**
 * The name that the host last gave for the model, unless the transcript shows that the model has changed. The
 * transcript has the provider's name for it, which lacks `[1m]`, a Bedrock prefix, or a gateway's alias.
 */
function sessionModel(named: string | undefined, inTranscript = ""): string | undefined {
  return named && (named.includes(inTranscript) || !isKnownModel(named)) ? named : undefined;
}
