import { type Limit, standingLimit } from "@context-guardian/core/internal";
import type { Guarded } from "../../guard/context.ts";
import { hostNamed } from "../../hosts.ts";
import type { KnownLimit } from "../../state/session.ts";
import type { Fill } from "../status.ts";
import type { Stretch } from "./timeline.ts";

/** An automatic compaction this far below a prediction shows that the prediction was wrong. */
const EARLY = 0.97;

/**
 * The limit that held for a past context. `latest` is the measure of the transcript's end; the model may have
 * been another back then, and where the host compacted is better evidence than any rule.
 */
export async function limitOf(
  guarded: Guarded,
  latest: Fill,
  stretch: Stretch,
  all: Stretch[],
): Promise<Limit> {
  const { model = "", turns } = stretch;
  const byName = latest.model?.startsWith(model) ? undefined : await limitByName(guarded, model);
  const limit = byName && byName.source !== "assumed" ? byName : latest.limit;
  if (limit.source === "host" || limit.source === "config" || limit.source === "statusline") return limit;

  const witness = [stretch, ...all].find(
    (each) => each.model === stretch.model && each.compaction?.automatic,
  );
  const compactedAt = witness?.compaction?.tokens;
  const learned: Limit[] = compactedAt
    ? [{ tokens: compactedAt, atLimit: "compacts", source: "learned" }]
    : [];
  const [best = limit] = learned.filter(({ tokens }) => tokens < limit.tokens * EARLY);
  const passed = turns.reduce((most, { used }) => Math.max(most, used), 0);
  const revised = await limitByName(guarded, model, {
    ...limit,
    source: "revised",
    window: latest.window.tokens,
    passed,
  });
  return standingLimit([best, limit, ...learned, revised], passed);
}

/** What the host's rules give for a model, with no transcript to go by. */
async function limitByName(guarded: Guarded, model: string, known?: KnownLimit): Promise<Limit> {
  const { host, limits } = guarded.session;
  const session = { ...guarded.session, model, transcript: "", limits: known ? { [model]: known } : limits };
  return (await hostNamed(host).measure({ ...guarded, session })).limit;
}
