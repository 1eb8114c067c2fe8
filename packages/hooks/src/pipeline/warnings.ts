import { digestOf, oneLine, TAG } from "@context-guardian/core/internal";
import type { System } from "../runtime/system.ts";
import type { AgentContext, Warning } from "../state/context.ts";
import { markAt } from "../state/files.ts";
import { sessionPath, systemOf } from "../state/folder.ts";

/** The warnings that have come up while an event was handled, and one for each mistake in the config. */
export function warningsOf({ warnings, mistakes }: AgentContext): Warning[] {
  const ofConfig = mistakes.map((mistake) => ({
    topic: mistake,
    text: `The config has a mistake, and that part of it is ignored until you correct it. ${mistake}`,
  }));
  return [...warnings, ...ofConfig];
}

/**
 * The lines for those warnings that the user has not had in this session.
 * @param mayRepeat Whether to give a warning for which that cannot be noted.
 */
export async function warnOnce(
  system: System,
  sessionId: string,
  warnings: Warning[],
  mayRepeat = false,
): Promise<string | undefined> {
  const folder = await systemOf(system, sessionId);
  const told = (topic: string) => markAt(system, sessionPath(folder, sessionId, `warned-${digestOf(topic)}`));
  const lines: string[] = [];
  for (const { topic, text, coveredBy } of warnings) {
    if ((await told(topic).isSet()) || (coveredBy && (await told(coveredBy).isSet()))) continue;
    if (
      await told(topic)
        .set()
        .catch(() => mayRepeat)
    )
      lines.push(`${TAG} ${oneLine(text, 1000)}`);
  }
  return lines.join("\n") || undefined;
}
