import type { AgentContext } from "../sessions/context.ts";
import type { Session } from "../sessions/session.ts";
import type { StatuslinePayload } from "./payload.ts";

/** From this percent on, its rounding leaves the window open by at most a fortieth either way. */
const LEAST_PERCENT = 20;
/** People and the host choose round windows. */
const GRAINS = [100_000, 50_000, 10_000, 1000, 1];

/** The window of which `used` is the host's rounded percent. A `known` one stands until a payload rules it out. */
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
  return [window, ...GRAINS.map((grain) => Math.round(middle / grain) * grain)].find(fits);
}

/** What the hooks should know from this payload, or undefined if the session's record holds it already. */
export function changesFromPayload(
  { session }: AgentContext,
  shown: StatuslinePayload,
  isUncounted: boolean,
): Session["statusline"] {
  const { model = "", window } = shown;
  if (!window) return undefined;
  const recorded = session.statusline;
  const known = recorded?.model === model && recorded.window === window ? recorded : undefined;
  const compactionWindow = compactionWindowOf(shown, known?.compactionWindow);
  const used = isUncounted ? shown.used : undefined;
  const isOld = known && known.compactionWindow === compactionWindow && known.used === used;
  return isOld ? undefined : { model, window, compactionWindow, used };
}
