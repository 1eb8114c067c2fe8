import { type Activity, type Limit, lastCountIn, tokensIn } from "@context-guardian/core/internal";
import type { EventHost } from "../../../pipeline/host.ts";
import { withConfiguredLimit, withConfiguredWindow } from "../../../pipeline/limits/configured.ts";
import { readTail } from "../../../pipeline/transcript/tail.ts";
import type { Abilities, AgentContext, Host } from "../../../state/context.ts";
import { chooseLimit } from "../../../state/learned-limits.ts";
import { type Measurement, windowAround } from "../../../state/measurement.ts";
import { isUnstored } from "../../../state/open-context.ts";
import type { KnownLimit } from "../../../state/session.ts";
import type { LatestStep } from "./conversation.ts";
import { notesFile } from "./notes-file.ts";

/** A model, and the count at which its host compacts. */
export interface ModelLimit {
  model: string;
  limit: KnownLimit;
}

/** What the plugin has read from the host's messages. An event that needs no count has none. */
export type Payload = (ModelLimit & LatestStep) | undefined;

export type InProcessHost = EventHost<Payload>;

/** For a session that has made no request yet. */
const ASSUMED: KnownLimit = { tokens: 168_000, window: 200_000, atLimit: "compacts", source: "assumed" };
/** The system prompt and tools, roughly. */
const OVERHEAD = 5000;

/** A host that runs us as a plugin, and lets us edit each request. It need only say how its history is read. */
export function inProcessHost(
  host: Pick<Host, "name" | "variables" | "activitiesSince" | "transcript" | "past" | "openDialog"> & {
    launcher: string;
    windowSetting?: string;
    skipsSummary: Abilities["skipsSummary"];
  },
): InProcessHost {
  return {
    name: host.name,
    variables: host.variables,
    transcript: host.transcript,
    past: host.past,
    openDialog: host.openDialog,
    abilities: {
      room: Infinity,
      writesTo: "stateFolder",
      rotates: "atStep",
      addsContextAtStart: true,
      launcher: host.launcher,
      windowSetting: host.windowSetting,
      skipsSummary: host.skipsSummary,
    },
    measure,
    whySummarised: () =>
      host.skipsSummary === "beforeLimit"
        ? `${host.name} always summarises at /compact, and when a single response takes it to its limit`
        : undefined,
    activitiesSince: async (context, cursor, visit) =>
      host.activitiesSince(context, cursor, cursor ? visit : await withNotes(context, visit)),
  };
}

/** The limit as a host works it out. A model with no known window is never compacted by its count. */
export function limitFrom(window: number, tokens: number, compacts: boolean): KnownLimit {
  if (!(window > 0)) return { ...ASSUMED, atLimit: compacts ? "compactsWhenRefused" : "refuses" };
  if (!compacts) return { tokens: window, window, atLimit: "refuses", source: "host" };
  return { tokens: Math.max(1, tokens), window, atLimit: "compacts", source: "host" };
}

async function measure(context: AgentContext, measured?: Payload): Promise<Measurement> {
  const { session, policy } = context;
  const model = measured?.model ?? session.model;
  const known = measured?.limit ?? session.limits[model ?? ""] ?? ASSUMED;
  const window = withConfiguredWindow(
    { tokens: known.window, source: known.source === "host" ? "host" : "assumed" },
    policy,
  );
  const count = measured ? countOf(measured) : lastCount(context);
  const {
    limit: standing,
    unlearned,
    learning,
  } = await chooseLimit(context, {
    model,
    limits: [limitInWindow(known, window)],
    highestCount: count.used ?? 0,
  });
  const limit = withConfiguredLimit(standing, policy);
  return {
    reading: { ...count, overhead: OVERHEAD, limit: limit.tokens, atLimit: limit.atLimit },
    limit,
    unlearned,
    learning,
    window: windowAround(standing, window),
    model,
    knownLimit: measured?.limit,
    stepId: measured?.response?.id,
    failedWrites: measured?.failedWrites,
    replies: measured?.replies,
    isAheadOf: ({ counts }) => !!measured?.response && !counts.some(({ id }) => id === measured.response?.id),
  };
}

/** A configured window scales the limit. It cannot raise one that the host gave, since the host compacts there. */
function limitInWindow(known: KnownLimit, window: Measurement["window"]): Limit {
  if (window.source !== "config" || (known.source === "host" && window.tokens >= known.window)) return known;
  const tokens = Math.ceil((known.tokens * window.tokens) / known.window);
  return { tokens, atLimit: known.atLimit, source: "config" };
}

function countOf({
  response,
  tokensSince,
  added = 0,
}: Pick<LatestStep, "response" | "tokensSince"> & { added?: number }) {
  return { used: response?.used ?? null, pending: (response?.output ?? 0) + tokensSince, added };
}

/** For a command. The plugin stores the count at every step and at the end of each turn. */
function lastCount(context: AgentContext) {
  const files = isUnstored(context) && context.host.transcript;
  if (files) return countOf(readTail(files.pathOf(context), files.format(false)));
  const [used, tokens] = [lastCountIn(context.snapshot), tokensIn(context.snapshot)];
  return { used, pending: tokens - (used ?? 0), added: 0 };
}

/** The host's history lacks our notes. For `history`, each is put before the response that it led to. */
async function withNotes(context: AgentContext, visit: (activity: Activity) => void): Promise<typeof visit> {
  const file = notesFile(context.system, async () => context.dir);
  const waiting = isUnstored(context) ? [] : [...(await file.read()).notes];
  return (activity) => {
    if (activity.type === "response") {
      for (; waiting[0] && waiting[0].at <= activity.at; waiting.shift()) {
        visit({ type: "note", at: waiting[0].at, text: waiting[0].text });
      }
    }
    visit(activity);
  };
}
