import { bestLimit, digestOf, formatCount, type Limit, oneLine } from "@context-guardian/core/internal";
import * as z from "zod/mini";
import type { AgentContext } from "./context.ts";
import { jsonFile } from "./files.ts";
import { statePath } from "./folder.ts";
import type { Measurement } from "./measurement.ts";

// A host may have a limit that we cannot see. Where it compacted by itself is kept as the limit of that model,
// for as long as the same limit would otherwise be expected.

/** A compaction below this share of the limit shows that the limit was too high. */
const EARLY = 0.97;
/** A compaction below so many tokens had some other cause, such as too many images. */
const LEAST = { usual: 40_000, shareOfLimit: 1 / 4, ofUnknownModel: 10_000 };

/** `expected` is kept until the user has been told. */
const schema = () =>
  z.object({ version: z.literal(1), tokens: z.number(), expected: z.optional(z.number()) });

/** What a host's adapter expects of a model. */
export interface Expectation {
  model: string | undefined;
  /** Best first, as for `bestLimit`. */
  limits: [Limit, ...Limit[]];
  highestCount: number;
  /** The host may look at its limit only between turns, so a late compaction does not show a higher one. */
  mayBeOverrun?: boolean;
  /** What a lesson holds for, if more than the host, the model and the first limit. Later keys are only read. */
  keys?: [unknown[], ...unknown[][]];
}

export interface ChosenLimit extends Pick<Measurement, "limit" | "unlearned" | "learning"> {
  /** The count has passed the limit that would have been chosen. */
  isFallback: boolean;
}

/** Whether an automatic compaction at this many tokens shows that the limit is lower. */
export function cameEarly(tokens: number, limit: Limit): boolean {
  return tokens < limit.tokens * EARLY && tokens >= leastLearned(limit);
}

function leastLearned({ tokens, source }: Limit): number {
  return source === "assumed" ? LEAST.ofUnknownModel : Math.min(LEAST.usual, tokens * LEAST.shareOfLimit);
}

/** The limit that a compaction has taught, or else the expected one, unless the count has disproved it. */
export async function chooseLimit(
  { system, host }: AgentContext,
  expectation: Expectation,
): Promise<ChosenLimit> {
  const { model, limits, highestCount, mayBeOverrun } = expectation;
  const [expected] = limits;
  const unlearned = bestLimit(limits, highestCount);
  if (model === undefined || expected.atLimit === "refuses")
    return { limit: unlearned, unlearned, isFallback: unlearned !== expected };

  const [key, ...olderKeys] = expectation.keys ?? [[host.name, model, expected.tokens]];
  const fileOf = (each: unknown[]) =>
    jsonFile(system, statePath(system, "limits", `${digestOf(JSON.stringify(each))}.json`), schema);
  const stored = (await Promise.all([key, ...olderKeys].map((each) => fileOf(each).read()))).find(Boolean);
  const isNews = (tokens: number) => tokens !== expected.tokens || expected.source === "assumed";
  const first: Limit =
    stored && isNews(stored.tokens)
      ? { tokens: stored.tokens, atLimit: "compacts", source: "learned" }
      : expected;
  const limit = bestLimit([first, ...limits], highestCount);

  async function learn(tokens: number): Promise<void> {
    if (tokens < leastLearned(expected)) return;
    const isOnTime = mayBeOverrun && !cameEarly(tokens, expected);
    const isEarly = !isOnTime && cameEarly(tokens, limit);
    // A compaction comes at or past the true limit. So it can lower the limit in force, but never raise it.
    const lowered = isEarly || limit.source === "revised" ? Math.min(tokens, limit.tokens) : limit.tokens;
    const learned = isOnTime ? expected.tokens : Math.round(lowered);
    if (learned === stored?.tokens || (!stored && !isNews(learned))) return;
    await fileOf(key).change(() => ({
      version: 1,
      tokens: learned,
      expected: isEarly ? limit.tokens : undefined,
    }));
  }

  async function takeNews(): Promise<string | undefined> {
    if (!stored?.expected) return undefined;
    await fileOf(key).change(() => ({ version: 1, tokens: stored.tokens }));
    const [was, is] = [stored.expected, stored.tokens].map(formatCount);
    return `The host compacted "${oneLine(`${model}`, 200)}" at about ${is} tokens, not at the ${was} that were expected. From now on a handoff is asked for in time for that. To choose the figure yourself, set "limit" in the config.`;
  }

  return { limit, unlearned, isFallback: limit !== first, learning: { learn, takeNews } };
}
