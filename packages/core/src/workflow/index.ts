export { describePosition } from "./describe.ts";
export { WorkflowError } from "./error.ts";
export { type WorkflowKind, workflowKind } from "./kind.ts";
export { nextStepOf } from "./next-step.ts";
export { type ResumptionUpdate, writeResumption } from "./orchestration/write-resumption.ts";
export type { Position } from "./position.ts";
export { type QueueItem, readQueue, tickItem } from "./queue.ts";
export { readWorkflow } from "./read.ts";
export { readTestStatus, type TestStatus } from "./test-status.ts";
