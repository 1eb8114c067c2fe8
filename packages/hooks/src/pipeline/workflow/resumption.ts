import {
  limitIn,
  percentOf,
  savedHandoffPath,
  tokensIn,
  workflowKind,
} from "@context-guardian/core/internal";
import type { ResumptionUpdate } from "@context-guardian/workflow";
import { rewriteFile } from "../../runtime/node/rewrite.ts";
import type { System } from "../../runtime/system.ts";
import type { AgentContext } from "../../state/context.ts";
import { checkWorkflowFile } from "./position.ts";

type Facts = Omit<ResumptionUpdate, "now">;

/** What a session adds to `resumption`. One that has ended no longer has a fill. */
export async function sessionFacts(context: AgentContext): Promise<Facts> {
  const { snapshot } = context;
  const handoffPath = savedHandoffPath(snapshot);
  if (context.session.ended || context.session.host !== context.host.name) return { handoffPath };
  const { used, pending, limit } = (await context.host.measure(context)).reading;
  // The transcript can be a step behind, and the mod does not store every step.
  const percent = Math.max(
    percentOf({ tokens: tokensIn(snapshot), limit: limitIn(snapshot) }),
    used === null ? 0 : percentOf({ tokens: used + pending, limit }),
  );
  return { handoffPath, contextFill: percent ? percent / 100 : undefined };
}

/**
 * Records a checkpoint in an ORCHESTRATION.yaml. Its modification time is kept: that tells how old the author's
 * own text is, and a host refuses the model's next edit to a file that seems to have changed since it was read.
 */
export async function saveResumption(system: System, path: string, facts: Facts): Promise<void> {
  await checkWorkflowFile(system, path);
  const { writeResumption } = await import("@context-guardian/workflow");
  rewriteFile(path, (text) => writeResumption(text, { ...facts, now: Date.now() }), true);
}

/** What the `workflow.update` setting does at a checkpoint. A failure must not cost the checkpoint. */
export async function updateResumption(context: AgentContext, path: string): Promise<void> {
  const { system, policy, agent } = context;
  if (!policy.workflow.update || !policy.enabled || agent || workflowKind(path) !== "orchestration") return;
  try {
    // A link with a workflow's name must not lead the write into some other YAML file.
    if (workflowKind((await system.realPath(path)) ?? "") !== "orchestration") return;
    const facts = await sessionFacts(context);
    // After a reset or the session's end, the record that was made before it says more.
    if (facts.contextFill !== undefined) await saveResumption(system, path, facts);
  } catch (error) {
    await system.log(`${path}: ${(error as Error).message}`);
  }
}
