import { couldMatter, estimateTokens, type Limit } from "@context-guardian/core/internal";
import { rememberLimit } from "../../../pipeline/limits/remember.ts";
import type { System } from "../../../runtime/system.ts";
import type { AgentContext } from "../../../state/context.ts";
import type { Measurement } from "../../../state/measurement.ts";
import { canRotate, OVERHEAD } from "../abilities.ts";
import { refusalFor, WINDOWS, windowOfModel, withPercentOverride } from "../compaction-rules.ts";
import { findLimit, forgetHostLimits } from "../limit.ts";
import { type Payload, usesOf } from "../payload.ts";
import { resultTokens } from "../tools.ts";
import type { Agent, Breakdown, Engine } from "./api.ts";

/** The cheap count leaves out the response's own output, and our estimate of the results may be short. */
export const DOUBT = 10_000;

/** The host's. A limit that the command hooks have learned is stored under it. */
let version: string | undefined;

/** The tokens that a payload's prompt, or its calls and their results, add to the context. */
export function trafficOf(payload: Payload): number {
  const tools = usesOf(payload).map((use) => estimateTokens(use.tool_input) + resultTokens(use));
  return tools.reduce((sum, tokens) => sum + tokens, estimateTokens(payload.prompt));
}

/**
 * The host's own count. Its summary costs several times a whole quiet step, so it is asked for sparingly.
 * Undefined for an agent that the host does not list, such as a forked skill.
 */
export async function measureInHost(
  $: Engine,
  context: AgentContext,
  payload: Payload,
): Promise<Measurement | undefined> {
  const { agent, snapshot, policy, session } = context;
  const prompt = estimateTokens(payload.prompt);
  const added = trafficOf(payload);

  const [{ context: usage }, model] = await Promise.all([
    $.session.usage(),
    payload.model ?? $.session.model(),
  ]);
  version ??= (await $.session.version()).version;
  const window = payload.context_window?.context_window_size ?? usage.window;
  const measurementOf = async (used: number | null, pending: number): Promise<Measurement> => {
    const found = await findLimit(context, { model, window, version, used });
    const { tokens: limit, atLimit } = found.limit;
    const reading = {
      used,
      pending,
      added,
      overhead: OVERHEAD,
      limit,
      atLimit,
      canRotate: canRotate(context),
    };
    return { ...found, reading, stepId: usesOf(payload)[0]?.tool_use_id };
  };

  if (agent) {
    const own = (await $.agent.list()).find(({ id }) => id === agent);
    return own && measurementOf(countOf(own), added);
  }
  const used = usage.tokens || null;
  const quick = await measurementOf(used, added);
  // Each turn starts by asking for the limit, but a fallback can change the model in mid-turn.
  if (model === session.model && !couldMatter(snapshot, quick.reading, DOUBT, policy)) return quick;

  const summary = await takeHostLimit($, context);
  return measurementOf(used, summary ? Math.max(0, summary.totalTokens - (used ?? 0)) + prompt : added);
}

/** `tokenCount` adds every response's output, though all but the last are part of the input already. */
function countOf({ tokenCount, usage = [] }: Agent): number | null {
  const output = usage.reduce((sum, { output_tokens }) => sum + output_tokens, 0);
  return tokenCount > output ? tokenCount - output : null;
}

/** Records the host's own threshold, where the command hooks and the statusline will find it too. */
export async function takeHostLimit($: Engine, context: AgentContext): Promise<Breakdown | undefined> {
  const { window, breakdown } = (await $.session.usage({ breakdown: "summary" })).context;
  if (!breakdown) return undefined;
  const limit = limitOf(breakdown, window, context.system.env);
  if (limit) await rememberLimit(context, breakdown.model, { ...limit, source: "host", window });
  else await forgetHostLimits(context);
  return breakdown;
}

/** Undefined where the host will not keep to the threshold that it reports, or has only assumed the window. */
function limitOf(
  breakdown: Breakdown,
  window: number,
  env: System["env"],
): Omit<Limit, "source"> | undefined {
  const { model, autoCompactThreshold: threshold, autocompactSource: source } = breakdown;
  const isKnown = !!windowOfModel(model, env) || source === "model-default" || source === "experiment";
  if (!threshold)
    return isKnown ? { tokens: refusalFor(window, { env, version }), atLimit: "refuses" } : undefined;
  if (source === "auto" || (source === "unknown-model" && !env.CLAUDE_CODE_MAX_CONTEXT_TOKENS))
    return undefined;
  const tokens = withPercentOverride(threshold, env);
  // A threshold that the user has set may lie beyond the real window of an unknown model.
  return isKnown || tokens < WINDOWS.standard ? { tokens, atLimit: "compacts" } : undefined;
}

/** Each block of a response, and each result, may be a message of its own. */
const RECENT_MESSAGES = 12;

/** What the agent has said lately, last first. */
export async function latestReplies($: Engine, { agent }: AgentContext): Promise<string[]> {
  const messages = await $.session.messages({ last: RECENT_MESSAGES, agentId: agent }).catch(() => []);
  return Array.isArray(messages)
    ? messages.flatMap(({ role, text }) => (role === "assistant" ? text : [])).reverse()
    : [];
}
