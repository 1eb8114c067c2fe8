import { firstCountIn, type Limit } from "@context-guardian/core/internal";
import { withConfiguredLimit } from "../../pipeline/limits/configured.ts";
import type { AgentContext } from "../../state/context.ts";
import { type ChosenLimit, chooseLimit, type Expectation } from "../../state/learned-limits.ts";
import type { Measurement } from "../../state/measurement.ts";
import { type KnownLimit, type Session, updateSession } from "../../state/session.ts";
import { inputRoom, predictLimit, type Setup, thresholdFor, WINDOWS } from "./compaction-rules.ts";
import { claudeFields } from "./session-fields.ts";
import { compactionSettings, settingsFiles } from "./settings.ts";
import { findWindow } from "./window.ts";

/** What the payload and the transcript have told. */
export interface Observed {
  model?: string;
  window?: number;
  /** Claude Code's. */
  version?: string;
  used: number | null;
  /** With no count, what the context is known to have reached. */
  atLeast?: number;
}

export type FoundLimit = Pick<
  Measurement,
  "limit" | "window" | "model" | "knownLimit" | "unlearned" | "learning"
>;

/** The limit from its best source: the user's config, a compaction seen, the mod, the statusline, the rules. */
export async function findLimit(context: AgentContext, observed: Observed): Promise<FoundLimit> {
  const { system, session, policy, snapshot } = context;
  const { model = "", version, used, atLeast } = observed;
  const known = Object.hasOwn(session.limits, model) ? session.limits[model] : undefined;
  const window = findWindow(context, model, observed.window, known);
  const highestCount = Math.max(known?.passed ?? 0, used ?? atLeast ?? 0);
  const found = (
    { limit, unlearned, learning }: ChosenLimit,
    knownLimit: KnownLimit,
    within = window,
  ): FoundLimit => ({
    limit: withConfiguredLimit(limit, policy),
    unlearned,
    learning,
    window: within,
    model: observed.model,
    knownLimit,
  });
  if (known?.source === "host" && !policy.window) {
    const chosen = await chooseLimit(context, { model, limits: [known], highestCount });
    return found(chosen, { ...known, window: window.tokens });
  }

  const settings = await compactionSettings(system, await settingsFiles(system, session.cwd), model);
  const setup: Setup = {
    model,
    window: window.tokens,
    version,
    env: system.env,
    settings: {
      ...settings,
      autoCompactEnabled: settings.autoCompactEnabled ?? !claudeFields.of(session).neverCompacts,
    },
    firstCount: firstCountIn(snapshot, used) ?? 0,
  };
  const source = window.source === "assumed" ? "assumed" : "predicted";
  const predicted: Limit = { ...predictLimit(setup), source };
  const shown = thresholdShown(context, setup, predicted);
  const larger = largerLimits(setup, window).map(
    (tokens): Limit => ({ ...predicted, tokens, source: "revised" }),
  );
  const expected: Pick<Expectation, "limits" | "keys"> = shown
    ? { limits: [{ tokens: shown, atLimit: "compacts", source: "statusline" }, predicted, ...larger] }
    : { limits: [predicted, ...larger], keys: lessonKeys(setup, predicted) };
  const chosen = await chooseLimit(context, { ...expected, model, highestCount });
  const { limit, isFallback } = chosen;
  const passed = isFallback ? (limit.tokens === known?.tokens ? known.passed : highestCount) : undefined;
  const within: Measurement["window"] =
    limit.tokens > window.tokens
      ? { tokens: Math.max(WINDOWS.large, limit.tokens), source: "revised" }
      : window;
  return found(chosen, { ...limit, window: within.tokens, passed }, within);
}

export async function forgetHostLimits({ system, session }: AgentContext): Promise<void> {
  const others = ({ limits }: Session) =>
    Object.entries(limits).filter(([, { source }]) => source !== "host");
  if (others(session).length === Object.keys(session.limits).length) return;
  await updateSession(system, session, (current) => ({ limits: Object.fromEntries(others(current)) }));
}

/** The host's rules change between its versions. An unknown model's window does not, though 0.1 kept it so too. */
function lessonKeys(setup: Setup, { tokens, source }: Limit): Expectation["keys"] {
  const ofVersion = (window: number) => [
    setup.model,
    setup.version,
    window,
    predictLimit({ ...setup, window }).tokens,
  ];
  return source === "assumed"
    ? [[setup.model, tokens], ofVersion(WINDOWS.large), ofVersion(WINDOWS.standard)]
    : [ofVersion(setup.window)];
}

/** The threshold that the statusline's percent implies. */
function thresholdShown(
  { session, agent }: AgentContext,
  setup: Setup,
  { atLimit }: Limit,
): number | undefined {
  const { model, compactionWindow } = claudeFields.of(session).statusline ?? {};
  if (agent || atLimit === "refuses" || model !== setup.model || !compactionWindow) return undefined;
  // A statusline that shows the whole window says nothing new about a model that does not compact by count.
  const isNews =
    compactionWindow < setup.window || (compactionWindow === setup.window && atLimit === "compacts");
  return isNews ? thresholdFor(compactionWindow, setup) : undefined;
}

/** What the limit may be instead, smallest first, if use passes the prediction. */
function largerLimits(setup: Setup, { tokens, source }: Measurement["window"]): number[] {
  const ofThisWindow = [thresholdFor(tokens, setup), inputRoom(tokens, setup), tokens];
  if (source === "host") return ofThisWindow;
  const large = { ...setup, window: WINDOWS.large };
  return [...ofThisWindow, predictLimit(large).tokens, thresholdFor(WINDOWS.large, large)];
}
