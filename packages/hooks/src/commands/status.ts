import {
  handoffDueSince,
  handoffSavedAt,
  type Limit,
  type Marks,
  marksOf,
  type State,
  savedHandoffPath,
  stateAt,
  stepsLeft,
  tokensNow,
} from "@context-guardian/core/internal";
import { currentFigures } from "../pipeline/journal.ts";
import type { AgentContext } from "../state/context.ts";
import { handoffPathFor } from "../state/handoff/shared-file.ts";
import type { Measurement } from "../state/measurement.ts";
import { isUnstored } from "../state/open-context.ts";

export interface Fill extends Measurement {
  /** Counted and pending tokens together, or an estimate. Null when there is nothing to go on. */
  tokens: number | null;
}

/** What `status --json` prints. Programs rely on it: add fields, and change none. */
export interface StatusReport {
  session: string | null;
  host: string;
  model: string | null;
  enabled: boolean;
  state: State;
  used: number | null;
  pending: number;
  limit: number;
  window: number;
  /** Of the limit, with pending tokens. */
  percent: number | null;
  /** `used` as a percent of the window, as hosts show it. */
  windowPercent: number | null;
  sources: {
    used: "transcript" | "unknown";
    pending: "estimate";
    limit: Limit["source"];
    window: Measurement["window"]["source"];
    percent: "count" | "estimate" | "unknown";
  };
  atLimit: Limit["atLimit"];
  thresholds: Marks;
  crossedAt: string | null;
  stepsLeft: number | null;
  toolCalls: number;
  tools: Array<{ name: string; calls: number; tokens: number }>;
  handoff: { path: string | null; savedAt: string | null; ageSeconds: number | null };
}

/** How full a context is: measured now, with what only the last step's hook could know. */
export async function fillOf(context: AgentContext): Promise<Fill> {
  const { session, snapshot, agent } = context;
  const measured = await context.host.measure(context);
  const { used } = measured.reading;

  // The hooks see the host's environment and flags, which a command typed elsewhere does not.
  const known = !agent && session.model !== undefined ? session.limits[session.model] : undefined;
  if (
    known &&
    measured.model === session.model &&
    measured.limit.source !== "config" &&
    (used ?? 0) <= known.tokens
  ) {
    measured.limit = { tokens: known.tokens, atLimit: known.atLimit, source: known.source };
    measured.reading.limit = known.tokens;
  }
  return { ...measured, tokens: tokensNow(snapshot, measured.reading) };
}

export async function statusOf(context: AgentContext): Promise<StatusReport> {
  const { session, snapshot, policy } = context;
  const { reading, limit, window, model, tokens } = await fillOf(context);
  const { used } = reading;
  const [dueSince, savedAt] = [handoffDueSince(snapshot), handoffSavedAt(snapshot)];
  const checkpoint = await currentFigures(context);
  const tools = Object.entries(checkpoint.tools).map(([name, sums]) => ({ name, ...sums }));
  const percentOrNull = (part: number | null, whole: number) =>
    part === null ? null : Math.floor((1000 * part) / whole) / 10;
  const isoTime = (at: number | undefined) => (at === undefined ? null : new Date(at).toISOString());
  const isUnknown = isUnstored(context);

  return {
    session: isUnknown ? null : session.id,
    host: session.host,
    model: model || null,
    enabled: policy.enabled,
    state: stateAt(snapshot, { tokens: tokens ?? 0, limit: limit.tokens }, policy),
    used,
    pending: tokens === null ? reading.pending : tokens - (used ?? 0),
    limit: limit.tokens,
    window: window.tokens,
    percent: percentOrNull(tokens, limit.tokens),
    windowPercent: percentOrNull(used, window.tokens),
    sources: {
      used: used === null ? "unknown" : "transcript",
      pending: "estimate",
      limit: limit.source,
      window: window.source,
      percent: used !== null ? "count" : tokens === null ? "unknown" : "estimate",
    },
    atLimit: limit.atLimit,
    thresholds: marksOf(policy, limit.tokens),
    crossedAt: isoTime(dueSince),
    stepsLeft:
      tokens === null
        ? null
        : stepsLeft(
            checkpoint.counts.map((count) => count.used),
            limit.tokens - tokens,
          ),
    toolCalls: tools.reduce((sum, { calls }) => sum + calls, 0),
    tools: tools.sort((one, other) => other.tokens - one.tokens),
    handoff: {
      path: isUnknown ? null : (!dueSince && savedHandoffPath(snapshot)) || (await handoffPathFor(context)),
      savedAt: isoTime(savedAt),
      ageSeconds: savedAt === undefined ? null : Math.max(0, Math.round((Date.now() - savedAt) / 1000)),
    },
  };
}
