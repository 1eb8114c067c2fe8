// For this repository's other packages only. Nothing here is promised to stay from one release to the next.
// The hooks load this package lazily, and get the one function of core that needs the Markdown parser through it.
export { nextStepOf } from "@context-guardian/core/internal";
export { describePosition } from "./describe.ts";
export { WorkflowError } from "./error.ts";
export { authoredResumptionOf } from "./orchestration/authored-resumption.ts";
export { type ResumptionUpdate, writeResumption } from "./orchestration/write-resumption.ts";
export type { Position } from "./position.ts";
export { parseQueue, type Queue, type QueueItem, readQueue, tickItem, untickItem } from "./queue/queue.ts";
export { readWorkflow } from "./read.ts";
export { readTestStatus, type TestStatus } from "./test-status.ts";
