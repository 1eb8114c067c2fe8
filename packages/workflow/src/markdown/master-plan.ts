import { type Block, contains, isHeading, type Passage, topicOf } from "@context-guardian/core/internal";
import {
  blankPosition,
  inferred,
  type NextAction,
  type Position,
  plausibleTotal,
  progressOf,
  stated,
} from "../position.ts";
import { isDone, isOpen, isRunning, statusOf } from "../status.ts";
import { blocksUnder, fieldValue, type Outline, statedNextStep, titleOf, within } from "./outline.ts";

interface Part {
  id: string;
  name: string;
  status: string | null;
  section: Passage;
}

const INITIATIVE = /^initiative ?(?<id>\d*):(?<name>.*)/is;
const PHASE = /^[^a-z]{0,8}phase (?<id>\d+(?:\.\d+)?[a-z]?)\b[\s:.—–-]*(?<name>.*)/is;

/** Reads MASTER_PLAN.md, whose phases stand either at the top or inside initiatives that each number their own. */
export function readMasterPlan(plan: Outline): Position {
  const initiatives = partsOf(plan, INITIATIVE);
  const initiative = currentOf(initiatives) ?? initiatives.at(-1);
  const phases = partsOf(initiative ? within(plan, initiative.section) : plan, PHASE);
  const current = initiative && isDone(initiative) ? undefined : currentOf(phases);
  const finished = initiative ? initiatives.every(isDone) : phases.length > 0 && !current;
  const phase = current ?? phases.at(-1);
  const running = phases.filter(isRunning).map(({ id }) => id);

  return {
    ...blankPosition("master-plan"),
    name: initiative?.name ?? titleOf(plan),
    finished,
    status: (current ?? initiative ?? phase)?.status ?? null,
    phase: phase
      ? {
          id: phase.id,
          name: phase.name || null,
          total: plausibleTotal(phase.id, phases.length),
          status: phase.status,
        }
      : null,
    progress: progressOf("phases", phases, isDone),
    nextAction: current
      ? nextActionOf(current, within(plan, current.section))
      : stepAfter(plan, initiative ?? phase),
    disagreements:
      current && running.length > 1
        ? [`Phases ${running.join(", ")} are in progress at once; the first is taken.`]
        : [],
  };
}

function partsOf({ markdown, passages }: Outline, heading: RegExp): Part[] {
  const parts: Part[] = [];
  for (const passage of passages) {
    const last = parts.at(-1);
    if (last && contains(last.section, passage)) {
      if (topicOf(passage) === "status") last.status ??= statusOf(fieldValue(markdown, passage));
      continue;
    }
    const { id, name = "" } = (isHeading(passage) && heading.exec(passage.label)?.groups) || {};
    if (id !== undefined) parts.push({ id, name: name.trim(), status: null, section: passage });
  }
  // Beside parts that have a status, a heading such as "Phase 2 notes" is only a mention.
  const tracked = parts.filter(({ status }) => status !== null);
  return tracked.length > 0 ? tracked : parts;
}

function currentOf(parts: readonly Part[]): Part | undefined {
  return parts.find(isRunning) ?? parts.find(isOpen);
}

function nextActionOf(phase: Part, outline: Outline): NextAction | null {
  const remaining = firstOpenItem(blocksUnder(outline, /^(?:remaining|next steps?)\b/));
  // Work items carry no status, so the first is next only while the phase has not begun.
  const first = isRunning(phase) ? undefined : firstOpenItem(blocksUnder(outline, /^work items/));
  const whole = `${isRunning(phase) ? "Continue" : "Start"} ${phase.section.label}`;
  return stated(remaining) ?? inferred(first ?? whole);
}

/** The next step that a finished plan states below its last part. */
function stepAfter(plan: Outline, last: Part | undefined): NextAction | null {
  const passages = plan.passages.filter(({ start }) => last && start >= last.section.end);
  return stated(statedNextStep({ ...plan, passages }));
}

/** An unticked list item, or a line in bold that heads a piece of work. */
function firstOpenItem(blocks: Block[]): string | undefined {
  const texts = blocks.map((block) => {
    if (block.type === "paragraph") return /^\*\*.*/.exec(block.text)?.[0];
    return block.type === "item" && !/^\[x\]/i.test(block.text) ? block.text : undefined;
  });
  return texts
    .find(Boolean)
    ?.replace(/^\[ \] /, "")
    .replaceAll("**", "")
    .replace(/\s+/g, " ")
    .trim();
}
