import { bestLimit, digestOf, firstCountOf, type Limit } from "@context-guardian/core/internal";
import * as z from "zod/mini";
import { withConfiguredLimit, withConfiguredWindow } from "../../limits/configured.ts";
import type { Measurement } from "../../limits/measurement.ts";
import { join } from "../../runtime/path.ts";
import type { AgentContext } from "../../sessions/context.ts";
import { type KnownLimit, type Session, updateSession } from "../../sessions/session.ts";
import { jsonFile } from "../../stores/file.ts";
import { stateDir } from "../../stores/paths.ts";
import {
  inputRoom,
  predictLimit,
  type Setup,
  thresholdFor,
  WINDOWS,
  windowOfModel,
} from "./compaction-rules.ts";
import { compactionSettings, settingsFiles } from "./settings.ts";

/** What the payload and the transcript have told. */
export interface Clues {
  model?: string;
  window?: number;
  version?: string;
  used: number | null;
  /** With no count, what the context is known to have reached. */
  atLeast?: number;
}

export type FoundLimit = Pick<Measurement, "limit" | "window" | "model" | "knownLimit" | "learnLimit">;

/** A compaction below this had some other cause, such as too many images. */
const LEAST_LEARNED = 40_000;
const learnedSchema = () => z.object({ version: z.literal(1), tokens: z.number() });

/** The limit from its best source: the user's config, the mod, the statusline, a compaction seen, the rules. */
export async function findLimit(context: AgentContext, clues: Clues): Promise<FoundLimit> {
  const { system, session, policy, snapshot, agent } = context;
  const model = clues.model ?? "";
  const known = Object.hasOwn(session.limits, model) ? session.limits[model] : undefined;
  const window = windowOf(context, clues, known);
  const found = (limit: Limit, passed?: number, learnLimit?: FoundLimit["learnLimit"]): FoundLimit => ({
    limit: withConfiguredLimit(limit, policy),
    window,
    model: clues.model,
    knownLimit: { ...limit, window: window.tokens, passed },
    learnLimit,
  });
  if (known?.source === "host" && !policy.window) return found(known);

  const settings = await compactionSettings(system, settingsFiles(system, session.cwd));
  const setup: Setup = {
    model,
    window: window.tokens,
    release: Number(/^2\.1\.(\d+)/.exec(clues.version ?? "")?.[1] ?? Number.NaN) || undefined,
    env: system.env,
    settings: session.neverCompacts ? { autoCompactEnabled: false, ...settings } : settings,
    firstCount: firstCountOf(snapshot.memory, clues.used) ?? 0,
  };
  const predicted: Limit = {
    ...predictLimit(setup),
    source: window.source === "assumed" ? "assumed" : "predicted",
  };
  const { atLimit } = predicted;
  const setupKey = digestOf(JSON.stringify([model, clues.version, window.tokens, predicted.tokens]));
  const lessons = jsonFile(system, join(stateDir(system), "limits", `${setupKey}.json`), learnedSchema);
  const learned = atLimit === "refuses" ? undefined : await lessons.read();
  const shown =
    !agent && atLimit !== "refuses" && session.statusline?.model === model ? session.statusline : undefined;

  const better: Limit[] = [];
  // A statusline that shows the whole window says nothing new about a model that does not compact by count.
  if (shown?.compactionWindow && (shown.compactionWindow < window.tokens || atLimit === "compacts")) {
    better.push({
      tokens: thresholdFor(shown.compactionWindow, setup),
      atLimit: "compacts",
      source: "statusline",
    });
  }
  if (learned) better.push({ tokens: learned.tokens, atLimit: "compacts", source: "learned" });
  const larger = [thresholdFor(window.tokens, setup), inputRoom(window.tokens, setup), window.tokens];
  if (window.source !== "host") larger.push(thresholdFor(WINDOWS.large, setup));
  const revisions = larger.map((tokens): Limit => ({ tokens, atLimit, source: "revised" }));

  const [best = predicted, ...rest] = [...better, predicted, ...revisions];
  const highest = Math.max(known?.passed ?? 0, clues.used ?? clues.atLeast ?? 0);
  const limit = bestLimit([best, ...rest], highest);
  if (limit.tokens > window.tokens)
    Object.assign(window, { tokens: Math.max(WINDOWS.large, limit.tokens), source: "revised" });
  const passed = limit === best ? undefined : limit.tokens === known?.tokens ? known.passed : highest;

  return found(limit, passed, async (tokens) => {
    // A compaction comes at or past the limit, so it can lower a prediction but only confirm a standing one.
    const lesson =
      tokens < limit.tokens * 0.97 || limit.source === "revised"
        ? Math.min(tokens, limit.tokens)
        : limit.tokens;
    if (tokens < LEAST_LEARNED || (lesson === predicted.tokens && !learned)) return;
    await lessons.change(() => ({ version: 1 as const, tokens: Math.round(lesson) }));
  });
}

export async function forgetHostLimits({ system, session }: AgentContext): Promise<void> {
  const others = ({ limits }: Session) =>
    Object.entries(limits).filter(([, { source }]) => source !== "host");
  if (others(session).length === Object.keys(session.limits).length) return;
  await updateSession(system, session, (current) => ({ limits: Object.fromEntries(others(current)) }));
}

function windowOf(
  { system, session, policy }: AgentContext,
  clues: Clues,
  known?: KnownLimit,
): Measurement["window"] {
  const shown =
    session.statusline && session.statusline.model === clues.model ? session.statusline.window : undefined;
  const isFirm = known && known.source !== "assumed" && known.source !== "revised";
  const reported = clues.window ?? shown ?? (isFirm ? known.window : undefined);
  const named = windowOfModel(clues.model ?? "", system.env);
  const window: Measurement["window"] = {
    tokens: reported ?? named ?? WINDOWS.standard,
    source: reported && (clues.window || shown || reported !== named) ? "host" : named ? "model" : "assumed",
  };
  return withConfiguredWindow(window, policy);
}
