import type { Limit } from "@context-guardian/core/internal";
import { compactsStandardByCount, hasLargeSuffix, isKnownModel, isLargeByDefault } from "./models.ts";
import type { CompactionSettings } from "./settings.ts";

// Claude Code's own arithmetic, as seen on 2.1.358. The numbers move between releases, which is why every
// other source of the limit outranks this one.

export const WINDOWS = { standard: 200_000, large: 1_000_000 } as const;
const MAX_RESERVE = 20_000;
const BUFFER = { compaction: 13_000, refusal: 3000 };
const SMALLEST_COMPACTION_WINDOW = 100_000;
/** Where models that are large by default compact, from 2.1.327. */
const EXPERIMENT_WINDOW = 400_000;

type Env = Record<string, string | undefined>;

export interface Setup {
  model: string;
  window: number;
  /** Claude Code's, where it is known. */
  version: string | undefined;
  env: Env;
  settings: CompactionSettings;
  firstCount: number;
}

/** Whether Claude Code takes a variable with this value as switched on. */
export const isOn = (value: string | undefined): boolean => /^(1|true|yes|on)$/i.test(value ?? "");
const positive = (value: string | number | undefined) => (Number(value) > 0 ? Number(value) : undefined);

/** The window that a model's name implies. Undefined for a name that we do not know. */
export function windowOfModel(model: string, env: Env): number | undefined {
  const isLarge = hasLargeSuffix(model) || isLargeByDefault(model);
  if (isLarge && !isOn(env.CLAUDE_CODE_DISABLE_1M_CONTEXT)) return WINDOWS.large;
  return isKnownModel(model) ? WINDOWS.standard : positive(env.CLAUDE_CODE_MAX_CONTEXT_TOKENS);
}

/** The last number of a 2.1 version. Any other version is taken to follow the latest rules. */
function patchOf(version = ""): number {
  return Number(/^2\.1\.(\d+)/.exec(version)?.[1] ?? Infinity);
}

function neverCompacts({ env, settings }: Pick<Setup, "env" | "settings">): boolean {
  return isOn(env.DISABLE_AUTO_COMPACT) || isOn(env.DISABLE_COMPACT) || settings.autoCompactEnabled === false;
}

/** What a compaction window leaves for input, once room is kept for the answer. */
export function inputRoom(
  compactionWindow: number,
  { env, version }: Pick<Setup, "env" | "version">,
): number {
  const most = patchOf(version) <= 20 ? 32_000 : MAX_RESERVE;
  return compactionWindow - Math.min(positive(env.CLAUDE_CODE_MAX_OUTPUT_TOKENS) ?? most, most);
}

/** The host's threshold lowered by CLAUDE_AUTOCOMPACT_PCT_OVERRIDE, which its own report leaves out. */
export function withPercentOverride(threshold: number, env: Env): number {
  const percent = Math.min(100, positive(env.CLAUDE_AUTOCOMPACT_PCT_OVERRIDE) ?? 100);
  return Math.min(threshold, Math.floor(((threshold + BUFFER.compaction) * percent) / 100));
}

export function thresholdFor(compactionWindow: number, setup: Setup): number {
  return withPercentOverride(inputRoom(compactionWindow, setup) - BUFFER.compaction, setup.env);
}

/** Where a host that never compacts refuses to go on. */
export function refusalFor(window: number, setup: Pick<Setup, "env" | "version">): number {
  return inputRoom(window, setup) - BUFFER.refusal;
}

export function predictLimit(setup: Setup): Omit<Limit, "source"> {
  const { model, window, version, env, settings, firstCount } = setup;
  if (neverCompacts(setup)) return { tokens: refusalFor(window, setup), atLimit: "refuses" };

  const chosen = positive(env.CLAUDE_CODE_AUTO_COMPACT_WINDOW) ?? positive(settings.autoCompactWindow);
  if (chosen || positive(env.CLAUDE_AUTOCOMPACT_PCT_OVERRIDE)) {
    const compactionWindow = Math.min(window, Math.max(SMALLEST_COMPACTION_WINDOW, chosen ?? window));
    return { tokens: thresholdFor(compactionWindow, setup), atLimit: "compacts" };
  }

  const whole = thresholdFor(window, setup);
  if (isLargeByDefault(model) && window > EXPERIMENT_WINDOW && patchOf(version) > 326) {
    const tokens = Math.max(thresholdFor(EXPERIMENT_WINDOW, setup), 2 * firstCount);
    return { tokens: Math.min(whole, tokens), atLimit: "compacts" };
  }
  const byCount =
    isLargeByDefault(model) ||
    (compactsStandardByCount(model) && window <= WINDOWS.standard) ||
    !!positive(env.CLAUDE_CODE_MAX_CONTEXT_TOKENS);
  // The others run on until the API refuses, a little later. The threshold is the safe side of that.
  return { tokens: whole, atLimit: byCount ? "compacts" : "compactsWhenRefused" };
}
