import { formatAge, oneLine, plural, type SEGMENT_NAMES, stepsLeft } from "@context-guardian/core/internal";
import { basename } from "../../../runtime/path.ts";
import type { Facts } from "./cache.ts";
import type { Gauge } from "./gauge.ts";
import { bandOf, type Segment, type Style } from "./paint.ts";
import type { StatuslinePayload } from "./payload.ts";

export type SegmentName = (typeof SEGMENT_NAMES)[number];

/** All that a line is drawn from. */
export interface View {
  payload: StatuslinePayload;
  gauge: Gauge | undefined;
  /** The cached facts. The cache is refreshed only if a segment calls this. */
  facts(): Partial<Facts>;
  now: number;
}

const BAR_CELLS = 10;
const LONGEST_NAME = 40;
const SHOWN_AGENT_TYPES = 3;
/** A test result older than this says how old it is. */
const RECENT_TEST = 30 * 60_000;

const REMARKS = {
  normal: undefined,
  windDown: "handoff due",
  emergency: "handoff due",
  handedOff: "saved ✓",
  muted: "muted",
};

const segmentIfAny = (style: Style, text: string | undefined | null | 0): Segment | undefined =>
  text ? { text, style } : undefined;
const shortName = (text = "") => oneLine(text, LONGEST_NAME);

/** The most important first: a narrow pane drops them from the end. */
export const SEGMENTS: Record<SegmentName, (view: View) => Segment | undefined> = {
  context,
  tests,
  agents,
  dirty: ({ facts }) => segmentIfAny("red", facts().dirty && `${facts().dirty} dirty`),
  project: ({ payload }) => segmentIfAny("bold", shortName(basename(payload.folder ?? ""))),
  model: ({ payload }) => segmentIfAny("dim", shortName(payload.modelName)),
  phase,
  todos({ facts }) {
    const { todos } = facts();
    return segmentIfAny("plain", todos && plural(todos, "todo"));
  },
  worktrees: ({ facts }) => segmentIfAny("cyan", facts().worktrees && `WT:${facts().worktrees}`),
  time({ now }) {
    const date = new Date(now);
    return segmentIfAny(
      "dim",
      [date.getHours(), date.getMinutes()].map((part) => `${part}`.padStart(2, "0")).join(":"),
    );
  },
  version: ({ payload }) => segmentIfAny("dim", payload.version && `v${shortName(payload.version)}`),
};

function context(view: View): Segment {
  const { gauge } = view;
  if (!gauge) return { text: `${"░".repeat(BAR_CELLS)} unknown`, short: "unknown", style: "dim" };
  const band = bandOf(gauge.tokens, gauge.marks);
  const bar = "█".repeat(Math.round((gauge.percent * BAR_CELLS) / 100)).padEnd(BAR_CELLS, "░");
  const figure = `${gauge.isEstimate ? "~" : ""}${gauge.percent}%`;
  const short = [figure, band === "red" && "💀", remarkOn(gauge, view)].filter(Boolean).join(" ");
  return { text: `${bar} ${short}`, short, style: band === "red" ? "alarm" : band };
}

function remarkOn({ state, limit, tokens }: Gauge, { facts }: View): string | undefined {
  if (state !== "headsUp") return REMARKS[state];
  const steps = stepsLeft(facts().counts ?? [], limit - tokens);
  return steps === null ? undefined : `~${plural(Math.max(1, steps), "step")} left`;
}

function phase({ facts }: View): Segment | undefined {
  const { phase } = facts();
  return segmentIfAny(
    "blue",
    phase &&
      `Phase ${shortName(phase.id)}${phase.total ? `/${phase.total}` : ""}${phase.finished ? " ✓" : ""}`,
  );
}

function tests({ facts, now }: View): Segment | undefined {
  const { tests } = facts();
  if (!tests) return undefined;
  const age = now - tests.at > RECENT_TEST ? ` (${formatAge(now - tests.at)} ago)` : "";
  return tests.passed ? segmentIfAny("green", `pass${age}`) : segmentIfAny("red", `fail${age}`);
}

function agents({ facts }: View): Segment | undefined {
  const { agents = [] } = facts();
  // A plugin's agents are named `plugin:agent`.
  const types = [...new Set(agents.map((type) => shortName(type.replace(/^.*:/, ""))))];
  const listed = types.length > SHOWN_AGENT_TYPES ? [...types.slice(0, SHOWN_AGENT_TYPES), "…"] : types;
  return segmentIfAny("yellow", agents.length && `${plural(agents.length, "agent")} (${listed.join(",")})`);
}
