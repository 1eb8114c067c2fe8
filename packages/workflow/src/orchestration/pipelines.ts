import { statusOf } from "../status.ts";
import { at, type Data, type Entry, entriesOf, numberAt, textAt, textOf, textsOf } from "../yaml/data.ts";
import { byId, phaseNumberIn } from "./ids.ts";

export interface Pipeline {
  id: string;
  alias: string | undefined;
  currentPhase: string | undefined;
  totalPhases: number;
  phases: PipelinePhase[];
}

export interface PipelinePhase {
  id: string;
  number: string;
  name: string | undefined;
  status: string | null;
  mode: "parallel" | "sequential" | undefined;
  agents: Agent[];
  waitsFor: string[];
  gateAfter: string | undefined;
  barrierAfter: string | undefined;
}

export interface Agent {
  id: string;
  status: string | null;
  waitsFor: string[];
}

export function readPipelines(file: Data): Pipeline[] {
  const onlyPipeline = [at(file, "pipeline"), file, at(file, "workflow")].find((data) => at(data, "phases"));
  const entries = onlyPipeline
    ? [{ id: textAt(onlyPipeline, "id") ?? "main", data: onlyPipeline }]
    : entriesOf(at(file, "pipelines"));
  const listed = byId(readListedAgents(file));
  return entries
    .map(({ id, data }) => {
      const phases = entriesOf(at(data, "phases")).map((entry, index) => readPhase(entry, index, listed));
      return {
        id,
        alias: textAt(data, "short_alias", "alias"),
        currentPhase: textAt(data, "current_phase"),
        totalPhases: numberAt(data, "total_phases") ?? phases.length,
        phases,
      };
    })
    .filter(({ phases, currentPhase }) => phases.length > 0 || currentPhase);
}

/** The top-level `agents`, which some files keep beside one `agent` name for each phase. */
export function readListedAgents(file: Data): Agent[] {
  return entriesOf(at(file, "agents")).map(readAgent);
}

export function findPhase(pipeline: Pipeline, id: string | undefined): PipelinePhase | undefined {
  if (id === undefined) return undefined;
  const number = phaseNumberIn(id);
  return byId(pipeline.phases)(id) ?? pipeline.phases.find((phase) => phase.number === number);
}

function readPhase(
  { id, data }: Entry,
  index: number,
  listed: (id: string) => Agent | undefined,
): PipelinePhase {
  const status = statusOf(textAt(data, "status") ?? textOf(data));
  const mode = textAt(data, "execution_mode");
  const onlyAgent = textAt(data, "agent");
  const agents = onlyAgent
    ? [{ id: onlyAgent, status, waitsFor: [] }]
    : entriesOf(at(data, "agents")).map(readAgent);
  return {
    id,
    number: textAt(data, "sequence") ?? phaseNumberIn(id) ?? String(index + 1),
    name: textAt(data, "name"),
    status,
    mode:
      mode === undefined ? undefined : /parallel|fan.?out|concurrent/i.test(mode) ? "parallel" : "sequential",
    agents: agents.map((agent) => ({ ...agent, status: agent.status ?? listed(agent.id)?.status ?? null })),
    waitsFor: waitsFor(data),
    gateAfter: textAt(data, "gate_after", "quality_gate", "quality_gate.id"),
    barrierAfter: textAt(data, "barrier_after", "exit_barrier"),
  };
}

function readAgent({ id, data }: Entry): Agent {
  const status = textAt(data, "status") ?? (textOf(data) === id ? undefined : textOf(data));
  return { id, status: statusOf(status), waitsFor: waitsFor(data) };
}

function waitsFor(data: Data): string[] {
  return ["blocked_by", "depends_on", "entry_barrier"].flatMap((key) => textsOf(at(data, key)));
}
