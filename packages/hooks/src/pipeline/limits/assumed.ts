import { formatCount, oneLine } from "@context-guardian/core/internal";
import { userConfigFile } from "../../runtime/project.ts";
import type { AgentContext, Warning } from "../../state/context.ts";
import type { Measurement } from "../../state/measurement.ts";

/** Whether the limit is only a guess: the window is not known, and no compaction has shown where it ends. */
export function isLimitAssumed({ limit, window }: Measurement): boolean {
  const isWindowGuessed = window.source === "assumed" || window.source === "revised";
  return limit.source === "assumed" || (limit.source === "revised" && isWindowGuessed);
}

/** Tells the user how to replace an assumed window. Before the first response, the host may still report one. */
export function assumedWindowWarnings({ system, host }: AgentContext, measurement: Measurement): Warning[] {
  const { model, reading, window } = measurement;
  if (!model || reading.used === null || !isLimitAssumed(measurement)) return [];
  const inConfig = `"window" in ${userConfigFile(system)}`;
  const { windowSetting } = host.abilities;
  const size = `a window of ${formatCount(window.tokens)} tokens is assumed`;
  return [
    {
      topic: `window of ${model}`,
      text: `The model "${oneLine(model, 200)}" is not known, so ${size}. To give its real size, set ${windowSetting ? `${windowSetting}, or ${inConfig}` : inConfig}.`,
    },
  ];
}
