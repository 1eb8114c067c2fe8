import { type WorkflowKind, workflowKind } from "@context-guardian/core/internal";
import { WorkflowError } from "./error.ts";
import { enforceLimit } from "./limits.ts";
import { readContinuationPrompt } from "./markdown/continuation-prompt.ts";
import { readMasterPlan } from "./markdown/master-plan.ts";
import { outlineOf } from "./markdown/outline.ts";
import { readState } from "./markdown/state.ts";
import { readWorktracker } from "./markdown/worktracker.ts";
import { locate } from "./orchestration/locate.ts";
import type { Position } from "./position.ts";
import { parseYaml } from "./yaml/parse.ts";

const READERS: Record<WorkflowKind, (text: string) => Position> = {
  orchestration: (text) => locate(parseYaml(text).data),
  worktracker: (text) => readWorktracker(outlineOf(text)),
  state: (text) => readState(outlineOf(text)),
  "master-plan": (text) => readMasterPlan(outlineOf(text)),
  "continuation-prompt": (text) => readContinuationPrompt(outlineOf(text)),
};

/** Where the workflow in a file stands. The path only chooses the reader; an unknown name goes by its extension. */
export function readWorkflow(path: string, text: string): Position {
  enforceLimit("characters", text.length);
  if (!text.trim()) throw new WorkflowError("The file is empty.");
  const kind = workflowKind(path) ?? (/\.ya?ml$/i.test(path) ? "orchestration" : "continuation-prompt");
  return READERS[kind](text.replace(/^\uFEFF/, ""));
}
