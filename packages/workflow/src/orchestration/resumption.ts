import { statusOf } from "../status.ts";
import { at, type Data, listOf, numberAt, textAt, textOf, textsOf } from "../yaml/data.ts";

/** The key under `resumption` that `writeResumption` owns. We write it for other readers, and never take the position from it. */
export const RECORD_KEY = "context_guardian";

/** What the workflow's author says in `resumption`, in either layout. */
export interface Resumption {
  nested: boolean;
  status: string | null;
  phase: string | undefined;
  phaseName: string | undefined;
  summary: string | undefined;
  nextStep: string | undefined;
  lastCheckpoint: string | undefined;
  updatedAt: string | undefined;
  filesToRead: string[];
}

export function readResumption(file: Data): Resumption {
  const section = at(file, "resumption");
  const fields = authoredFields(section);
  const steps = ["next_step", "next_action", "next_steps", "next_actions"].map((name) =>
    textsOf(fields.get(name)),
  );
  return {
    nested: isNested(section),
    status: statusOf(textAt(fields, "workflow_status")),
    phase: textAt(fields, "current_phase"),
    phaseName: textAt(fields, "current_phase_name"),
    summary: textAt(fields, "current_state", "context_summary", "current_activity"),
    nextStep: steps.find((step) => step.length > 0)?.join("\n") ?? textOf(section),
    lastCheckpoint: textAt(fields, "last_checkpoint"),
    updatedAt: textAt(fields, "updated_at"),
    filesToRead: filesToRead(fields.get("files_to_read")),
  };
}

/** `schema_version` does not tell the layouts apart. */
export function isNested(section: Data): boolean {
  return at(section, "recovery_state") instanceof Map;
}

/** The section's fields, flattened, without those that `writeResumption` filled and nobody has changed since. */
export function authoredFields(section: Data): Map<string, Data> {
  const layers = [section, at(section, "recovery_state")];
  const fields = new Map(layers.flatMap((layer) => (layer instanceof Map ? [...layer] : [])));
  const record = fields.get(RECORD_KEY);
  for (const name of textsOf(at(record, "filled_in"))) {
    if (fields.get(name) === at(record, name)) fields.delete(name);
  }
  return fields;
}

function filesToRead(list: Data): string[] {
  const priority = (file: Data): number => numberAt(file, "priority") ?? Number.MAX_SAFE_INTEGER;
  return listOf(list)
    .toSorted((a, b) => priority(a) - priority(b))
    .flatMap((file) => textOf(file) ?? textAt(file, "path", "file") ?? []);
}
