import {
  type GuardianEvent,
  INITIAL_SNAPSHOT,
  type Limit,
  type Marks,
  marksOf,
  type NoteKind,
  step,
} from "@context-guardian/core/internal";
import type { AgentContext } from "../../sessions/context.ts";
import { fillOf } from "../status.ts";
import { limitOf } from "./limits.ts";
import { type PastContext, readTimeline, type ToolShare } from "./timeline.ts";

export interface Step {
  at: number;
  /** Counted and pending tokens together. */
  tokens: number;
  isEstimate: boolean;
  /** What the agent was told after it, or would have been. */
  notes: NoteKind[];
}

export interface Climb extends Omit<PastContext, "turns"> {
  steps: Step[];
  limit: Limit;
  marks: Marks;
  /** The transcript holds none of our notes for this context, so they come from the replay. */
  isReplayed: boolean;
}

export interface History {
  climbs: Climb[];
  tools: ToolShare[];
}

/** A whole transcript, replayed through the machine. Stores nothing. */
export async function historyOf(context: AgentContext): Promise<History> {
  const files = context.host.transcript;
  if (!files) throw new Error(`${context.host.name} keeps no transcript file to replay.`);
  const transcript = files.pathOf(context);
  const read = (subagent: boolean) => {
    const timeline = readTimeline(transcript, files.format(subagent));
    return timeline.pastContexts.some(({ turns }) => turns.length) ? timeline : undefined;
  };
  // A file that is named by its path may be a subagent's.
  const timeline = read(!!context.agent) ?? read(true);
  if (!timeline) throw new Error(`${transcript}: it holds no response of the model`);
  const { pastContexts, tools } = timeline;

  const latest = await fillOf(context);
  const policy = { ...context.policy, enabled: true };
  let snapshot = INITIAL_SNAPSHOT;
  const tell = (event: GuardianEvent) => {
    const stepped = step(snapshot, event, policy);
    snapshot = stepped.snapshot;
    return stepped.effects.flatMap((effect) =>
      effect.type === "remind" && effect.kind !== "carryOn" ? effect.kind : [],
    );
  };

  const climbs: Climb[] = [];
  for (const pastContext of pastContexts) {
    const { turns, ...rest } = pastContext;
    const limit = await limitOf(context, latest, pastContext, pastContexts);
    const isReplayed = !turns.some(({ notes }) => notes.length);
    const steps = turns.map(({ at, used, output, since, next, notes }): Step => {
      const reading = {
        used: used || null,
        pending: output + since,
        overhead: latest.reading.overhead,
        limit: limit.tokens,
        atLimit: limit.atLimit,
      };
      const said = tell(
        next === "prompt" ? { type: next, at, reading, typed: true } : { type: next ?? "look", at, reading },
      );
      return { at, tokens: snapshot.memory.tokens, isEstimate: !used, notes: isReplayed ? said : notes };
    });
    climbs.push({ ...rest, steps, limit, marks: marksOf(policy, limit.tokens), isReplayed });
    if (rest.compaction) tell({ type: "reset", at: rest.compaction.at, cause: "compaction" });
  }
  return { climbs, tools };
}
