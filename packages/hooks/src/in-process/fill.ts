import { fillOf, type Snapshot } from "@context-guardian/core/internal";
import type { AgentContext } from "../sessions/context.ts";

/** A few words for a host's interface, and the name of their colour, which both hosts' themes have. */
export interface FillLine {
  text: string;
  tone: "muted" | "warning" | "error" | "success";
}

const STATES: Record<Snapshot["state"], [remark: string, tone: FillLine["tone"]]> = {
  normal: ["", "muted"],
  headsUp: [", nearing it", "warning"],
  windDown: [", handoff due", "warning"],
  emergency: [", handoff due now", "error"],
  handedOff: [", handoff saved", "success"],
};

export function fillLine({
  snapshot: { state, memory },
  policy,
}: Pick<AgentContext, "snapshot" | "policy">): FillLine {
  if (!policy.enabled) return { text: "guardian: off", tone: "muted" };
  if (memory.used === null && !memory.tokens) return { text: "guardian: no count yet", tone: "muted" };
  const [remark, tone] = STATES[state];
  return { text: `guardian: ${fillOf(memory)} of limit${remark}`, tone };
}
