import { withConfiguredWindow } from "../../pipeline/limits/configured.ts";
import type { AgentContext } from "../../state/context.ts";
import type { Measurement } from "../../state/measurement.ts";
import type { KnownLimit } from "../../state/session.ts";
import { WINDOWS, windowOfModel } from "./compaction-rules.ts";
import { claudeFields } from "./session-fields.ts";

type Window = Measurement["window"];

/**
 * A model's context window.
 * @param reported What the event in hand says, if anything.
 * @param known What was last recorded for this model in the session.
 */
export function findWindow(
  { system, session, policy }: AgentContext,
  model: string,
  reported: number | undefined,
  known: KnownLimit | undefined,
): Window {
  const named = windowOfModel(model, system.env);
  const { statusline } = claudeFields.of(session);
  const fromHost = reported ?? (statusline?.model === model ? statusline.window : undefined);
  const window = named ? ofKnownModel(named, fromHost, known) : ofUnknownModel(fromHost, known);
  return withConfiguredWindow(window, policy);
}

function ofKnownModel(named: number, fromHost: number | undefined, known: KnownLimit | undefined): Window {
  if (fromHost) return { tokens: fromHost, source: "host" };
  const wasReported =
    known && known.source !== "assumed" && known.source !== "revised" && known.window !== named;
  return wasReported ? { tokens: known.window, source: "host" } : { tokens: named, source: "model" };
}

/** For a name that it does not know, the host reports 1M (200k in older versions) whatever the model has. */
function ofUnknownModel(fromHost: number | undefined, known: KnownLimit | undefined): Window {
  if (known?.source === "host") return { tokens: known.window, source: "host" };
  if (fromHost && fromHost !== WINDOWS.large && fromHost !== WINDOWS.standard)
    return { tokens: fromHost, source: "host" };
  // Of the two usual sizes, the smaller is the safe guess: use can disprove it before any harm is done.
  return { tokens: WINDOWS.standard, source: "assumed" };
}
