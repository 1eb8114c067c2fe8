import {
  fillOf,
  formatCount,
  isDue,
  joinParts,
  lastFillIn,
  type Messages,
  mergeMessages,
  resumedBy,
} from "@context-guardian/core/internal";
import { observe } from "../../../pipeline/observe.ts";
import { warningsOf, warnOnce } from "../../../pipeline/warnings.ts";
import type { AgentContext } from "../../../state/context.ts";
import { isInUsualFolder } from "../../../state/folder.ts";
import { openContext } from "../../../state/open-context.ts";
import { HEARTBEAT } from "../abilities.ts";
import { turnEventOf } from "../events.ts";
import { addressOf, type Payload, parsePayload } from "../payload.ts";
import { claudeFields } from "../session-fields.ts";
import { claudeMemRemark } from "../settings.ts";
import type { ClassicResult, Engine, Next, On, Timer, Turn, TurnEnd } from "./api.ts";
import { refreshEnv, systemIfReady, withAgent } from "./context.ts";
import { modHost } from "./host.ts";
import { askForNotes, beforeSummary, hasLostRecord, onCompaction, takePrepared } from "./instant.ts";
import { latestReplies, measureInHost, takeHostLimit } from "./measure.ts";
import { beat, rotateIfDue } from "./rotation.ts";
import { followsHandledStep, needsNoStep, rememberContext } from "./shortcut.ts";
import { runOthers } from "./stand-down.ts";
import { checkpointThroughCli, showToUser } from "./system.ts";

/**
 * The mod takes the two frequent events, and does what only it can: tell the exact limit, rotate, compact
 * instantly, and show the warning line. The rare events stay with the command hooks. Under managed settings the
 * host skips the `classic` handlers and `session.compact`, and the rest still works.
 */
export function register(on: On): void {
  on("classic.PostToolBatch", handleEvent);
  on("classic.UserPromptSubmit", handleEvent);
  on("session.compact", onCompaction);
  on("classic.PreCompact", beforeCompaction);
  on("classic.SessionStart", startContext);
  on("classic.SessionEnd", endSession);
  on("turn.start", startTurn);
  on("turn.complete", endTurn);
}

let warning: string | undefined;
let ticker: Timer | undefined;
let inTurn = false;
/** The host does not wait for `turn.start`, so a short turn can end before it has. */
let prepared: Promise<void> | undefined;

async function handleEvent(
  $: Engine,
  event: Payload,
  next: Next<Payload, ClassicResult>,
): Promise<ClassicResult> {
  // Starting the other hooks takes longer than our answer. Where we expect to have one, the two run together.
  const isExpected = followsHandledStep(event);
  const answered = answer($, event);
  const isHandled = isExpected || !!(await answered);
  const [messages, result] = await Promise.all([
    answered,
    runOthers($, event.session_id, isHandled, () => next(event)),
  ]);
  showToUser($, messages?.toUser);
  return messages?.toAgent ? withContext(result, [messages.toAgent]) : result;
}

function withContext(result: ClassicResult, texts: string[]): ClassicResult {
  return { ...result, additionalContext: [...(result.additionalContext ?? []), ...texts] };
}

/** Undefined leaves the event to the command hook. */
async function answer($: Engine, event: Payload): Promise<Messages | undefined> {
  const system = await systemIfReady($);
  if (!system) return undefined;
  try {
    const payload = parsePayload(event);
    if (await needsNoStep($, payload)) return {};
    if (!payload.agent_id) rememberContext(undefined);
    const turnEvent = turnEventOf(payload);
    // Taking over an earlier session needs Node.
    if (!turnEvent || resumedBy(payload.prompt ?? "")) return undefined;
    if (!(await isInUsualFolder(system, payload.session_id))) return undefined;
    const context = await openContext(system, modHost, addressOf(system, payload));
    if (!context.policy.enabled) return {};
    if (!context.agent) await beat($, context);
    const measurement = await measureInHost($, context, payload);
    if (!measurement) return undefined;
    if (isDue(context.snapshot.state)) measurement.replies = await latestReplies($, context);
    const record = turnEvent.type === "prompt" ? await recordIfLost($, context, event) : undefined;
    const observed = await observe(context, turnEvent, measurement, {
      async updateJournal() {
        const taken = checkpointThroughCli($, context).catch(system.log);
        // Only a request for a handoff uses what the checkpoint finds: the workflow file to bring up to date.
        if (isDue(context.snapshot.state)) await taken;
      },
      emergencyRemark: claudeMemRemark,
    });
    const toUser = await warnOnce(system, context.session.id, warningsOf(context));
    const messages = mergeMessages({ toAgent: record }, observed, { toUser });
    if (context.agent) return messages;
    showIfDue($, context);
    rememberContext(context);
    return messages;
  } catch (error) {
    rememberContext(undefined);
    await system.log(error);
    return undefined;
  }
}

async function recordIfLost($: Engine, context: AgentContext, event: Payload): Promise<string | undefined> {
  if (context.agent || !(await hasLostRecord($, context))) return undefined;
  await noteLastMessages($, context);
  return (await askForNotes($, { ...event, hook_event_name: "RecordLost" }))?.join("\n");
}

async function beforeCompaction(
  $: Engine,
  event: Payload,
  next: Next<Payload, ClassicResult>,
): Promise<ClassicResult> {
  if (!event.agent_id && event.trigger === "manual")
    await withAgent($, undefined, (context) => noteLastMessages($, context));
  return beforeSummary($, event, next);
}

async function startContext(
  $: Engine,
  event: Payload,
  next: Next<Payload, ClassicResult>,
): Promise<ClassicResult> {
  const notes = takePrepared(event);
  if (notes && !event.agent_id) rememberContext(undefined);
  const result = await runOthers($, event.session_id, !!notes, () => next(event));
  if (notes) return withContext(result, notes);
  // What a mod passes on has no cap, so the parts that our command hooks brought can go as one, in order.
  return result.additionalContext
    ? { ...result, additionalContext: joinParts(result.additionalContext) }
    : result;
}

async function endSession($: Engine, event: Payload, next: Next<Payload, unknown>): Promise<unknown> {
  if (!event.agent_id && event.reason === "clear")
    await withAgent($, undefined, (context) => noteLastMessages($, context));
  return next(event);
}

/** Tells the command hook where the conversation ends, which after a rewind is not where the transcript does. */
async function noteLastMessages($: Engine, { system, session }: AgentContext): Promise<void> {
  const messages = await $.session.messages({ last: 20 }).catch(() => undefined);
  if (!Array.isArray(messages)) return;
  const ids = messages.flatMap(({ uuid }) => uuid ?? []);
  // Older versions give the messages no ids.
  if (ids.length === messages.length)
    await claudeFields.update(system, session, { lastMessages: { at: Date.now(), ids } });
}

async function startTurn($: Engine, turn: Turn, next: Next<Turn, unknown>): Promise<unknown> {
  if (turn.agentId) return next(turn);
  inTurn = true;
  ticker ??= $.clock.every(HEARTBEAT, () => tick($));
  prepared = prepareTurn($);
  await prepared;
  return next(turn);
}

async function prepareTurn($: Engine): Promise<void> {
  await refreshEnv($);
  await withAgent($, undefined, async (context) => {
    await beat($, context);
    if (context.policy.enabled) await takeHostLimit($, context);
  });
}

async function endTurn($: Engine, turn: TurnEnd, next: Next<TurnEnd, unknown>): Promise<unknown> {
  const result = await next(turn);
  if (turn.agentId) return result;
  inTurn = false;
  await prepared;
  await withAgent($, undefined, (context) => rotateIfDue($, context, turn));
  await tick($);
  return result;
}

/** Keeps up with what the command hooks do, for as long as a turn runs or a warning shows. */
async function tick($: Engine): Promise<void> {
  const isGuarded = await withAgent($, undefined, async (context) => {
    await beat($, context);
    showIfDue($, context);
    return true;
  });
  if (!isGuarded) setStatusLine($, undefined);
  if (inTurn || warning) return;
  ticker?.cancel();
  ticker = undefined;
}

function showIfDue($: Engine, { snapshot, policy }: AgentContext): void {
  const last = lastFillIn(snapshot);
  const limit = `${last.limitAssumed ? "an assumed " : ""}${formatCount(last.limit)}`;
  const count = `${formatCount(last.tokens)} of ${limit} tokens, ${fillOf(last)}`;
  setStatusLine($, policy.enabled && isDue(snapshot.state) ? `handoff due: ${count}` : undefined);
}

function setStatusLine($: Engine, text: string | undefined): void {
  if (text !== warning) $.ui.status(text);
  warning = text;
}
