import { formatCount, REQUEST_KINDS } from "@context-guardian/core/internal";
import { type AgentContext, isUnstored, type PastContext } from "@context-guardian/hooks/internal";
import { type Finding, ok, warn } from "../finding.ts";
import type { Installer } from "../installer.ts";
import { nameOf, type RecentSession, START_WITH_HOOKS } from "./recent-sessions.ts";

const CHECK = "Compactions";

interface Compaction {
  context: AgentContext;
  past: PastContext;
  at: number;
}

/** Looks at what really happened: was the latest automatic compaction of each model preceded by a request? */
export function checkCompactions(sessions: RecentSession[], installer: Installer): Finding[] {
  const compactions: Compaction[] = [];
  for (const { context, since, history } of sessions) {
    for (const past of history instanceof Error ? [] : history.contexts) {
      const at = past.ending?.at ?? 0;
      if (at >= since && wasAutomatic(past, installer)) compactions.push({ context, past, at });
    }
  }
  compactions.sort((one, other) => one.at - other.at);
  const latest = [...new Map(compactions.map((each) => [each.past.model, each])).values()];
  const missed = latest.filter(({ past }) => !wasAnnounced(past)).map(describe);
  if (missed.length) return missed;
  return [ok(CHECK, latest.length ? "the latest came after a request for a handoff" : "none found lately")];
}

/** Where the transcript does not tell, a compaction between two turns of a roomy context is taken for /compact. */
function wasAutomatic({ ending, steps, marks }: PastContext, { marksManualCompactions }: Installer): boolean {
  const last = steps.at(-1);
  if (!ending?.automatic || !last) return false;
  return !!marksManualCompactions || last.next === "step" || last.tokens >= marks.windDown;
}

/** A request after the last step came too late: the agent never had a turn in which to answer it. */
function wasAnnounced({ steps, isReplayed }: PastContext): boolean {
  const inTime = steps.slice(0, -1).some(({ notes }) => notes.some((note) => REQUEST_KINDS.includes(note)));
  return !isReplayed && (inTime || steps.some(({ notes }) => notes.includes("saved")));
}

function describe({ context, past, at }: Compaction): Finding {
  const tokens = past.ending?.tokens ?? past.steps.at(-1)?.tokens ?? 0;
  const day = new Date(at).toISOString().slice(0, 10);
  const [cause, fix] = likelyCause(context, past, tokens);
  const says = `on ${day}, ${nameOf(context)} was compacted at ${formatCount(tokens)} tokens with no request for a handoff before it`;
  return warn(CHECK, `${says}. Likely cause: ${cause}`, fix);
}

function likelyCause(context: AgentContext, past: PastContext, tokens: number): [cause: string, fix: string] {
  const { steps, limit, marks } = past;
  if (isUnstored(context)) return ["the hooks never ran in it", START_WITH_HOOKS];
  if (steps.every(({ isEstimate }) => isEstimate)) {
    const fix = 'Have the gateway pass usage on, or lower "thresholds" in the config.';
    return ["the provider reports no token counts, and the estimate was too low", fix];
  }
  const taughtTheLimit = limit.source === "learned" && Math.abs(tokens - limit.tokens) < tokens * 0.03;
  if (taughtTheLimit || tokens < marks.windDown) {
    const fix = `If the host always compacts there, set "limit" in the config to ${tokens}.`;
    return ["the host compacts earlier than the limit that was expected", fix];
  }
  const before = steps.at(-2)?.tokens ?? 0;
  if (before < marks.windDown) {
    const fix = 'If steps that large are common, lower "thresholds" in the config.';
    return [`one step took the context there from ${formatCount(before)} tokens`, fix];
  }
  return ["the hooks failed or were switched off", "See the other checks, and the error log."];
}
