import type { AgentContext } from "../../state/context.ts";
import { type KnownLimit, updateSession } from "../../state/session.ts";

/** Records a model's limit for the session, unless that would change nothing. */
export async function rememberLimit(
  { system, session, agent }: AgentContext,
  model: string,
  entry: KnownLimit,
): Promise<void> {
  const known = session.limits[model];
  const fields = ["tokens", "atLimit", "source", "window", "passed"] as const;
  if (fields.every((field) => known?.[field] === entry[field]) && (agent || session.model === model)) return;
  await updateSession(system, session, (current) => ({
    // The mod may have recorded the host's own figure since this prediction was made.
    limits:
      entry.source !== "host" && current.limits[model]?.source === "host"
        ? current.limits
        : { ...current.limits, [model]: entry },
    model: agent ? current.model : model,
  }));
}
