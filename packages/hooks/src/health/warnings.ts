import { digestOf, oneLine, TAG } from "@context-guardian/core/internal";
import { join } from "../runtime/path.ts";
import type { System } from "../runtime/system.ts";
import type { AgentContext, Warning } from "../sessions/context.ts";
import { sessionDir } from "../stores/paths.ts";

/** The warnings that have come up while an event was handled, and one for each mistake in the config. */
export function warningsOf({ warnings, mistakes }: AgentContext): Warning[] {
  const ofConfig = mistakes.map((mistake) => ({
    topic: mistake,
    text: `The config has a mistake, and that part of it is ignored until you correct it. ${mistake}`,
  }));
  return [...warnings, ...ofConfig];
}

/**
 * The lines for those warnings that the user has not had in this session. An empty file marks each topic as
 * told: creating it is atomic among parallel hooks, and usually works on a full disk.
 * @param mayRepeat Whether to give a warning for which no such file can be created.
 */
export async function warnOnce(
  system: System,
  sessionId: string,
  warnings: Warning[],
  mayRepeat = false,
): Promise<string | undefined> {
  const markerOf = (topic: string) => join(sessionDir(system, sessionId), `warned-${digestOf(topic)}`);
  const wasTold = (topic: string) => system.stat(markerOf(topic)).catch(() => undefined);
  const lines: string[] = [];
  for (const { topic, text, coveredBy } of warnings) {
    if ((await wasTold(topic)) || (coveredBy && (await wasTold(coveredBy)))) continue;
    if (await system.create(markerOf(topic), "").catch(() => mayRepeat))
      lines.push(`${TAG} ${oneLine(text, 1000)}`);
  }
  return lines.join("\n") || undefined;
}
