import { isMap, type YAMLMap } from "yaml";
import { describeGate, describePhase } from "../describe.ts";
import { WorkflowError } from "../error.ts";
import { enforceLimit } from "../limits.ts";
import type { Position } from "../position.ts";
import { at, type Data, textAt } from "../yaml/data.ts";
import { applyEdits, type Edit, type Fields, pairOf, setFields } from "../yaml/edit.ts";
import { isNull, parseYaml } from "../yaml/parse.ts";
import { locate } from "./locate.ts";
import { authoredFields, isNested, RECORD_KEY, readResumption } from "./resumption.ts";

export interface ResumptionUpdate {
  /** Epoch milliseconds. */
  now: number;
  /** How full the context is, from 0 to 1. */
  contextFill?: number | undefined;
  handoffPath?: string | undefined;
}

/**
 * Records a checkpoint under `resumption.context_guardian`, and fills in those fields of the file's own layout
 * that its author left blank. `updated_at` is never touched: that would make the author's text look up to date.
 */
export function writeResumption(text: string, update: ResumptionUpdate): string {
  enforceLimit("characters", text.length);
  const yaml = text.replace(/^\uFEFF/, "");
  const { root, data } = parseYaml(yaml);
  const section = at(data, "resumption");
  const blank = blankFields(data);
  const record = recordOf(locate(data), update, at(section, RECORD_KEY));
  // A copy of the author's next step beside our time would make it look fresh.
  if (!blank.includes("next_step")) delete record.next_step;

  const known = blank.filter((name) => record[name] !== null);
  const outdated = blank.filter((name) => record[name] === null && wasFilled(section, name));
  const filled = Object.fromEntries([...known, ...outdated].map((name) => [name, record[name]]));
  const own = { [RECORD_KEY]: { ...record, filled_in: known } };
  return text.slice(0, text.length - yaml.length) + applyEdits(yaml, editsOf(yaml, root, filled, own));
}

function recordOf(position: Position, update: ResumptionUpdate, previous: Data): Fields {
  const { status, phase, gate, gates, agents, branches, barrier, nextAction } = position;
  const fill = update.contextFill ?? Number.NaN;
  const state = [status, phase && `phase ${describePhase(phase)}`, gate && `gate ${describeGate(gate)}`];
  return {
    // The schema's pattern for times rejects fractional seconds.
    recorded_at: new Date(update.now).toISOString().replace(/\.\d+Z$/, "Z"),
    current_state: state.filter(Boolean).join("; ") || null,
    current_phase: phase && (/^\d{1,6}$/.test(phase.id) ? Number(phase.id) : phase.id),
    agents,
    ...(branches && { branches, barrier }),
    current_gate: gate?.id ?? null,
    current_gate_iteration: gate?.iteration ?? null,
    score_history: Object.fromEntries(gates.map(({ id, scores }) => [id, scores])),
    next_step: nextAction?.text ?? null,
    context_fill_at_update: Number.isNaN(fill)
      ? null
      : Math.round(Math.min(1, Math.max(0, fill)) * 100) / 100,
    handoff: update.handoffPath ?? textAt(previous, "handoff") ?? null,
  };
}

/** Only fields that the layout defines, since the nested schema allows no others in `recovery_state`. */
function blankFields(file: Data): string[] {
  const section = at(file, "resumption");
  const { nextStep, summary } = readResumption(file);
  const authored = isNested(section)
    ? { next_step: nextStep, context_fill_at_update: undefined }
    : { current_state: summary, next_step: nextStep };
  const fields = authoredFields(section);
  return Object.entries(authored).flatMap(([name, value]) => ((value ?? fields.get(name)) ? [] : [name]));
}

/** Whether a blank field holds a value from an earlier checkpoint, which must be cleared once it is no longer true. */
function wasFilled(section: Data, name: string): boolean {
  return textAt(section, name, `recovery_state.${name}`) !== undefined;
}

function editsOf(text: string, root: YAMLMap.Parsed, filled: Fields, own: Fields): Edit[] {
  const section = pairOf(root, "resumption")?.value ?? null;
  if (isNull(section)) return setFields(text, root, { resumption: { ...filled, ...own } });
  if (!isMap(section)) throw new WorkflowError("resumption is not a mapping, so nothing can be added to it.");
  const state = pairOf(section, "recovery_state")?.value;
  if (!isMap(state)) return setFields(text, section, { ...filled, ...own });
  return [...setFields(text, state, filled), ...setFields(text, section, own)];
}
