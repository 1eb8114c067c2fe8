import { fillOf, lastFillIn, type Snapshot } from "@context-guardian/core/internal";
import type { AgentContext } from "../../../state/context.ts";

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

export function fillLine({ snapshot, policy }: Pick<AgentContext, "snapshot" | "policy">): FillLine {
  if (!policy.enabled) return { text: "guardian: off", tone: "muted" };
  const fill = lastFillIn(snapshot);
  if (fill.used === null && !fill.tokens) return { text: "guardian: no count yet", tone: "muted" };
  const [remark, tone] = STATES[snapshot.state];
  return { text: `guardian: ${fillOf(fill)} of limit${remark}`, tone };
}
