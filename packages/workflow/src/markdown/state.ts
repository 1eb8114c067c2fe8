import {
  blankPosition,
  inferred,
  isoTime,
  type Phase,
  type Position,
  plausibleTotal,
  stated,
} from "../position.ts";
import { isDone, statusOf } from "../status.ts";
import { fieldOf, type Outline, sectionOf, statedNextStep, titleOf, within } from "./outline.ts";
import { readingListOf } from "./reading-list.ts";

interface PhaseLine {
  id: string;
  total: number | undefined;
  name: string | undefined;
}

interface Plans {
  done: number;
  total: number;
}

const PHASE_LINE = /^(?:phase )?0*(\d{1,6}(?:\.\d{1,6})?)(?: ?(?:of|\/) ?(\d{1,6}))?(.*)/is;
const PLAN_LINE = /^(?:\d{1,6}-)?(\d{1,6}) ?(?:of|\/) ?(\d{1,6})(.*)/is;

/** Reads `.planning/STATE.md`, as GSD and plan-build-run write it. */
export function readState(outline: Outline): Position {
  const section = sectionOf(outline, /^current position/);
  const body = section ? within(outline, section) : outline;
  const inBody = phaseLineOf(fieldOf(body, "phase"));
  const inFrontMatter = phaseLineOf(fieldOf(outline, "current phase"));
  // Tools update the front matter. The model updates the body, and may forget to.
  const bodyIsBehind = inFrontMatter && inBody && inFrontMatter.id !== inBody.id;
  const status = statusOf((bodyIsBehind ? undefined : fieldOf(body, "status")) ?? fieldOf(outline, "status"));
  const line = bodyIsBehind ? inFrontMatter : (inBody ?? inFrontMatter);
  const phase = line ? phaseOf(line, outline) : null;
  const phaseDone = isDone({ status }) || saysComplete(status, "phase", phase?.id);
  const finished =
    /^(?:milestone|project) complete/.test(status ?? "") ||
    (phaseDone && (phase === null || Number(phase.id) === phase.total));
  const plans =
    (bodyIsBehind ? undefined : plansInBody(body, status, phaseDone || finished)) ??
    plansInFrontMatter(outline);

  const disagreements: string[] = [];
  if (bodyIsBehind)
    disagreements.push(`The front matter says phase ${inFrontMatter.id}, but the body says ${inBody.id}.`);
  if (inBody?.total && !plausibleTotal(inBody.id, inBody.total)) {
    disagreements.push(`The body says phase ${inBody.id} of ${inBody.total}, so its total is left out.`);
  }

  return {
    ...blankPosition("state"),
    name: fieldOf(outline, "milestone name") ?? titleOf(outline),
    finished,
    status,
    summary: fieldOf(outline, "stopped at") ?? fieldOf(body, "last activity") ?? null,
    phase,
    progress: plans ? [{ unit: "plans", ...plans }] : [],
    nextAction:
      stated(statedNextStep(outline)) ??
      (phase && !finished ? inferred(impliedStep(phase, plans, phaseDone)) : null),
    filesToRead: readingListOf(outline),
    disagreements,
    updatedAt: isoTime(fieldOf(outline, "last updated")),
  };
}

function phaseLineOf(text = ""): PhaseLine | undefined {
  const [, id, total, rest = ""] = PHASE_LINE.exec(text.replaceAll("*", "")) ?? [];
  if (!id) return undefined;
  const [, bracketed, dashed] = /^ \(([^)]+)\)|^ ?[-—–:]+ (.+)/.exec(rest) ?? [];
  return { id, total: total ? Number(total) : undefined, name: bracketed ?? dashed };
}

/** GSD's `total_phases` is not used: it counts one milestone, while phase numbers run on across them. */
function phaseOf({ id, total, name }: PhaseLine, outline: Outline): Phase {
  return {
    id,
    name: name ?? fieldOf(outline, "phase name") ?? null,
    total: plausibleTotal(id, total ?? Number(fieldOf(outline, "phases total"))),
    status: null,
  };
}

/** "Phase 4 complete" says nothing of phase 5. */
function saysComplete(status: string | null, unit: "phase" | "plan", id: string | undefined): boolean {
  const [, said, name] = /^(phase|plan) (?:(\S+) )?complete/.exec(status ?? "") ?? [];
  const isOfAnother = Number(name) > 0 && id !== undefined && Number(name) !== Number(id);
  return said === unit && !isOfAnother;
}

/** "2 of 3 complete" counts finished plans. A bare "2 of 3" names the current plan, which the status may finish. */
function plansInBody(body: Outline, status: string | null, phaseDone: boolean): Plans | undefined {
  const [, plan, total, rest = ""] = PLAN_LINE.exec(fieldOf(body, "plan") ?? "") ?? [];
  if (!plan) return undefined;
  const planDone = phaseDone || /\b(?:complete|done)/i.test(rest) || saysComplete(status, "plan", plan);
  return { done: Math.max(0, Number(plan) - (planDone ? 0 : 1)), total: Number(total) };
}

function plansInFrontMatter(outline: Outline): Plans | undefined {
  const done = Number(fieldOf(outline, "plans complete"));
  const total = Number(fieldOf(outline, "plans total"));
  return Number.isInteger(done) && Number.isInteger(total) && total > 0 ? { done, total } : undefined;
}

function impliedStep({ id }: Phase, plans: Plans | undefined, phaseDone: boolean): string {
  if (phaseDone) return `Start the phase after phase ${id}.`;
  if (!plans) return `Continue phase ${id}.`;
  if (plans.done >= plans.total) return `Verify phase ${id}, whose plans are all done.`;
  const plan = String(plans.done + 1);
  return `Carry out plan ${id.padStart(2, "0")}-${plan.padStart(2, "0")} (${plan} of ${plans.total} in phase ${id}).`;
}
