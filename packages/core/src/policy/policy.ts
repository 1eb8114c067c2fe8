/** A share of the limit, or a number of tokens. */
export type Amount = { percent: number } | { tokens: number };

export type AfterHandoff = "continue" | "stop" | "rotate";

/** Every setting, with its default filled in. */
export interface Policy {
  enabled: boolean;
  thresholds: { headsUp: Amount; windDown: Amount; emergency: Amount };
  reminders: "persistent" | "once";
  afterHandoff: AfterHandoff;
  maxRotations: number;
  compaction: "summary" | "instant";
  /** When the host can start a fresh context: once a turn has ended, or after any step. Not a user setting. */
  rotatesAt: "turnEnd" | "step";
  /** Whether replies and calls are sure to reach the journal, and so the record. Not a user setting. */
  journalsCalls: boolean;
  nudges: { when: "uncounted" | "always" | "never"; prompts: number[]; minutes: number[] };
  budgets: Record<string, Amount>;
  limit?: number;
  window?: number;
  handoff: { path?: string };
  /** `recordSize` has the default. */
  record: { size?: Amount };
  workflow: { update: boolean };
  statusline: { segments?: string[] };
  retentionDays: number;
  notify?: string;
  check?: string;
  /** The keys that a repository's own file set. They may bring reminders forward, but never switch them off. */
  fromProject: string[];
}

export const DEFAULT_POLICY: Policy = {
  enabled: true,
  thresholds: { headsUp: { percent: 75 }, windDown: { percent: 85 }, emergency: { percent: 95 } },
  reminders: "persistent",
  afterHandoff: "continue",
  maxRotations: 10,
  compaction: "summary",
  rotatesAt: "turnEnd",
  journalsCalls: true,
  nudges: { when: "uncounted", prompts: [35, 60], minutes: [45, 90] },
  budgets: {},
  handoff: {},
  record: {},
  workflow: { update: false },
  statusline: {},
  retentionDays: 30,
  fromProject: [],
};

/** The thresholds as token counts. */
export type Marks = Record<keyof Policy["thresholds"], number>;

/** However high a repository sets its thresholds, a handoff is asked for by this share of the limit. */
const LATEST_FOR_A_PROJECT = 0.98;

export function tokensOf(amount: Amount, limit: number): number {
  return "tokens" in amount ? amount.tokens : Math.ceil((amount.percent * limit) / 100);
}

/** The token count at which each level begins. */
export function marksOf({ thresholds, fromProject }: Policy, limit: number): Marks {
  const emergency = tokensOf(thresholds.emergency, limit);
  const latest = fromProject.includes("thresholds.emergency") ? limit * LATEST_FOR_A_PROJECT : emergency;
  return {
    headsUp: tokensOf(thresholds.headsUp, limit),
    windDown: tokensOf(thresholds.windDown, limit),
    emergency: Math.min(emergency, Math.ceil(latest)),
  };
}
