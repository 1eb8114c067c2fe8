import { bestLimit, type Limit } from "@context-guardian/core/internal";
import type { AgentContext } from "../../sessions/context.ts";
import type { KnownLimit } from "../../sessions/session.ts";
import type { Fill } from "../status.ts";
import type { PastContext } from "./timeline.ts";

/** An automatic compaction this far below a prediction shows that the prediction was wrong. */
const EARLY = 0.97;

/**
 * The limit that held for a past context. `latest` is the measure of the transcript's end; the model may have
 * been another back then, and where the host compacted is better evidence than any rule.
 */
export async function limitOf(
  context: AgentContext,
  latest: Fill,
  pastContext: PastContext,
  all: PastContext[],
): Promise<Limit> {
  const { model = "", turns } = pastContext;
  const byName = latest.model?.startsWith(model) ? undefined : await limitByName(context, model);
  const limit = byName && byName.source !== "assumed" ? byName : latest.limit;
  if (limit.source === "host" || limit.source === "config" || limit.source === "statusline") return limit;

  const witness = [pastContext, ...all].find(
    (each) => each.model === pastContext.model && each.compaction?.automatic,
  );
  const compactedAt = witness?.compaction?.tokens;
  const learned: Limit[] = compactedAt
    ? [{ tokens: compactedAt, atLimit: "compacts", source: "learned" }]
    : [];
  const [best = limit] = learned.filter(({ tokens }) => tokens < limit.tokens * EARLY);
  const passed = turns.reduce((most, { used }) => Math.max(most, used), 0);
  const revised = await limitByName(context, model, {
    ...limit,
    source: "revised",
    window: latest.window.tokens,
    passed,
  });
  return bestLimit([best, limit, ...learned, revised], passed);
}

/** What the host's rules give for a model, with no transcript to go by. */
async function limitByName(context: AgentContext, model: string, known?: KnownLimit): Promise<Limit> {
  const { limits } = context.session;
  const session = { ...context.session, model, transcript: "", limits: known ? { [model]: known } : limits };
  return (await context.host.measure({ ...context, session })).limit;
}
