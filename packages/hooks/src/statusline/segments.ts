import { formatAge, oneLine, plural, type SEGMENT_NAMES, stepsLeft } from "@context-guardian/core/internal";
import { basename } from "../runtime/path.ts";
import type { Facts } from "./cache.ts";
import type { Gauge } from "./gauge.ts";
import { bandOf, type Segment, type Style } from "./paint.ts";
import type { StatuslinePayload } from "./payload.ts";

export type SegmentName = (typeof SEGMENT_NAMES)[number];

/** All that a line is drawn from. */
export interface View {
  shown: StatuslinePayload;
  gauge: Gauge | undefined;
  /** A call tells the render that the cache is in use, and so worth keeping fresh. */
  facts(): Partial<Facts>;
  now: number;
}

const BAR = 10;
const LONGEST_NAME = 40;
const SHOWN_AGENT_TYPES = 3;
/** A test result older than this says how old it is. */
const RECENT = 30 * 60_000;

const say = (style: Style, text: string | undefined | null | 0): Segment | undefined =>
  text ? { text, style } : undefined;
const name = (text = "") => oneLine(text, LONGEST_NAME);

/** The most important first: a narrow pane drops them from the end. */
export const SEGMENTS: Record<SegmentName, (view: View) => Segment | undefined> = {
  context,
  tests,
  agents,
  dirty: ({ facts }) => say("red", facts().dirty && `${facts().dirty} dirty`),
  project: ({ shown }) => say("bold", name(basename(shown.folder ?? ""))),
  model: ({ shown }) => say("dim", name(shown.modelName)),
  phase,
  todos({ facts }) {
    const { todos } = facts();
    return say("plain", todos && plural(todos, "todo"));
  },
  worktrees: ({ facts }) => say("cyan", facts().worktrees && `WT:${facts().worktrees}`),
  time({ now }) {
    const date = new Date(now);
    return say(
      "dim",
      [date.getHours(), date.getMinutes()].map((part) => `${part}`.padStart(2, "0")).join(":"),
    );
  },
  version: ({ shown }) => say("dim", shown.version && `v${name(shown.version)}`),
};

function context(view: View): Segment {
  const { gauge } = view;
  if (!gauge) return { text: `${"░".repeat(BAR)} unknown`, short: "unknown", style: "dim" };
  const band = bandOf(gauge.tokens, gauge.marks);
  const bar = "█".repeat(Math.round((gauge.percent * BAR) / 100)).padEnd(BAR, "░");
  const figure = `${gauge.isEstimate ? "~" : ""}${gauge.percent}%`;
  const short = [figure, band === "red" && "💀", remarkOn(gauge, view)].filter(Boolean).join(" ");
  return { text: `${bar} ${short}`, short, style: band === "red" ? "alarm" : band };
}

function remarkOn({ stage, limit, tokens }: Gauge, { facts }: View): string | undefined {
  if (stage !== "nearing")
    return { quiet: undefined, due: "handoff due", saved: "saved ✓", muted: "muted" }[stage];
  const steps = stepsLeft(facts().counts ?? [], limit - tokens);
  return steps === null ? undefined : `~${plural(Math.max(1, steps), "step")} left`;
}

function phase({ facts }: View): Segment | undefined {
  const { phase } = facts();
  return say(
    "blue",
    phase && `Phase ${name(phase.id)}${phase.total ? `/${phase.total}` : ""}${phase.finished ? " ✓" : ""}`,
  );
}

function tests({ facts, now }: View): Segment | undefined {
  const { tests } = facts();
  if (!tests) return undefined;
  const age = now - tests.at > RECENT ? ` (${formatAge(now - tests.at)} ago)` : "";
  return tests.passed ? say("green", `pass${age}`) : say("red", `fail${age}`);
}

function agents({ facts }: View): Segment | undefined {
  const { agents = [] } = facts();
  // A plugin's agents are named `plugin:agent`.
  const types = [...new Set(agents.map((type) => name(type.replace(/^.*:/, ""))))];
  const listed = types.length > SHOWN_AGENT_TYPES ? [...types.slice(0, SHOWN_AGENT_TYPES), "…"] : types;
  return say("yellow", agents.length && `${plural(agents.length, "agent")} (${listed.join(",")})`);
}
