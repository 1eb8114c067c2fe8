import type { AgentContext } from "../../../state/context.ts";
import type { ClaudeFields } from "../session-fields.ts";
import { claudeFields } from "../session-fields.ts";
import type { StatuslinePayload } from "./payload.ts";

/** The host rounds its percent. From this one on, that puts the window out by at most 2.5%. */
const LEAST_PERCENT = 20;
/** Windows are round numbers, so the roundest one that fits is taken. */
const ROUNDING_STEPS = [100_000, 50_000, 10_000, 1000, 1];

/** The window of which `used` is the host's rounded percent. A `known` one is kept until a payload rules it out. */
export function compactionWindowOf(
  { used, percent, window = 0 }: StatuslinePayload,
  known?: number,
): number | undefined {
  // The host's percent stops at 100.
  if (!used || !percent || percent >= 100) return known;
  const [least, most] = [(100 * used) / (percent + 0.5), (100 * used) / (percent - 0.5)];
  const fits = (tokens = 0) => tokens >= least && tokens <= most && tokens <= window;
  if (fits(known)) return known;
  if (percent < LEAST_PERCENT) return undefined;
  const middle = (100 * used) / percent;
  return [window, ...ROUNDING_STEPS.map((step) => Math.round(middle / step) * step)].find(fits);
}

/** What the hooks should know from this payload, or undefined if the stored session holds it already. */
export function changesFromPayload(
  { session }: AgentContext,
  payload: StatuslinePayload,
  isUncounted: boolean,
): ClaudeFields["statusline"] {
  const { model = "", window } = payload;
  if (!window) return undefined;
  const stored = claudeFields.of(session).statusline;
  const known = stored?.model === model && stored.window === window ? stored : undefined;
  const compactionWindow = compactionWindowOf(payload, known?.compactionWindow);
  const used = isUncounted ? payload.used : undefined;
  const isUnchanged = known && known.compactionWindow === compactionWindow && known.used === used;
  return isUnchanged ? undefined : { model, window, compactionWindow, used };
}
