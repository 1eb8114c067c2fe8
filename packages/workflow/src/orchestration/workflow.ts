import type { Pattern } from "../position.ts";
import { statusOf } from "../status.ts";
import { at, type Data, textAt, textsOf } from "../yaml/data.ts";
import { type Barrier, readBarriers } from "./barriers.ts";
import { type PlacedGate, readGates } from "./gates.ts";
import { type Pipeline, readPipelines } from "./pipelines.ts";
import { type Resumption, readResumption } from "./resumption.ts";

/** What ORCHESTRATION.yaml says, in one shape, before anything is concluded from it. */
export interface Workflow {
  file: Data;
  name: string | undefined;
  status: string | null;
  pattern: Pattern | null;
  pipelines: Pipeline[];
  barriers: Barrier[];
  gates: PlacedGate[];
  resumption: Resumption;
}

export function workflowOf(file: Data): Workflow {
  const pipelines = readPipelines(file);
  const barriers = readBarriers(file);
  return {
    file,
    name: textAt(file, "workflow.name", "workflow.id", "name", "workflow_id"),
    status: statusOf(textAt(file, "workflow.status", "status")),
    pattern: patternOf(file, pipelines.length > 1 && barriers.length > 0),
    pipelines,
    barriers,
    gates: readGates(file, barriers),
    resumption: readResumption(file),
  };
}

/** Nearly every list of tags includes SEQUENTIAL, so it counts last. */
function patternOf(file: Data, pipelinesMeet: boolean): Pattern | null {
  const tags = ["workflow.patterns", "workflow.pattern", "patterns", "pattern"]
    .flatMap((path) => textsOf(at(file, path)))
    .join(" ");
  if (/cross.?pollinat/i.test(tags)) return "cross-pollinated";
  if (/fan.?(?:out|in)/i.test(tags)) return "fan-out";
  if (pipelinesMeet) return "cross-pollinated";
  return /sequential/i.test(tags) ? "sequential" : null;
}
