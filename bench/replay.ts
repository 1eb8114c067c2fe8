import { isDue, policyOf } from "@context-guardian/core/internal";
import { type Climb, firstStepIn } from "./climbs.ts";
import type { Figure } from "./figure.ts";

const THRESHOLDS = [80, 85, 90];
const DEFAULT_THRESHOLD = 85;
/** Responses that an agent needs to finish a step, write a handoff and have it noted. */
const ENOUGH_NOTICE = 3;

/** Replays recorded climbs through the machine, beside the common rule of warning at 85% of the window. */
export async function replay(climbs: Climb[]): Promise<Figure[]> {
  const compacted = climbs.filter(({ end }) => end === "auto");
  const others = climbs.filter(({ end }) => end !== "auto");
  const score = (askedAt: (climb: Climb) => number | undefined) => {
    const notices = compacted.map((climb) => climb.steps.length - 1 - (askedAt(climb) ?? Infinity));
    const withNotice = (least: number) => notices.filter((notice) => notice >= least).length;
    const needless = others.filter((climb) => askedAt(climb) !== undefined).length;
    return {
      isAlwaysInTime: withNotice(ENOUGH_NOTICE) === compacted.length,
      text: `of ${compacted.length} compactions, ${withNotice(1)} with notice and ${withNotice(ENOUGH_NOTICE)} with ${ENOUGH_NOTICE} responses or more; asked in ${needless} of ${others.length} other climbs`,
    };
  };
  const byWindow = score(({ steps, window }) => {
    const at = steps.findIndex(([used]) => used >= window * 0.85);
    return at < 0 ? undefined : at;
  });
  return (climbs.length ? THRESHOLDS : []).map((windDown) => {
    const policy = policyOf({ thresholds: { windDown } });
    const { text, isAlwaysInTime } = score((climb) => firstStepIn(climb, isDue, policy));
    return {
      name: `windDown at ${windDown}%`,
      measured: text,
      baseline: `85% of the window: ${byWindow.text}`,
      ...(windDown === DEFAULT_THRESHOLD && {
        target: "enough notice of every compaction",
        met: isAlwaysInTime,
      }),
    };
  });
}
