import { bestLimit, type Limit } from "@context-guardian/core/internal";
import type { AgentContext } from "../../state/context.ts";
import type { KnownLimit } from "../../state/session.ts";
import type { Fill } from "../status.ts";
import type { RecordedContext } from "./timeline.ts";

/** An automatic compaction below this share of a predicted limit shows that the prediction was wrong. */
const EARLY = 0.97;

/**
 * The limit that held for a past context. `latest` measures the end of the conversation, but the model may have
 * been another back then, and the count at which the host compacted is better evidence than any rule.
 */
export async function limitOf(
  context: AgentContext,
  latest: Fill,
  past: RecordedContext,
  all: RecordedContext[],
): Promise<Limit> {
  const { model = "", steps } = past;
  const byName = latest.model?.startsWith(model) ? undefined : await limitByName(context, model);
  const limit = byName && byName.source !== "assumed" ? byName : latest.limit;
  if (limit.source === "host" || limit.source === "config" || limit.source === "statusline") return limit;

  const compacted = [past, ...all].find((each) => each.model === past.model && each.ending?.automatic);
  const compactedAt = compacted?.ending?.tokens;
  const learned: Limit[] = compactedAt
    ? [{ tokens: compactedAt, atLimit: "compacts", source: "learned" }]
    : [];
  const [best = limit] = learned.filter(({ tokens }) => tokens < limit.tokens * EARLY);
  const passed = steps.reduce((most, { used }) => Math.max(most, used), 0);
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
