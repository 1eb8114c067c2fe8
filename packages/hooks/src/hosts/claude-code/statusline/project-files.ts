import { readTestStatus, readWorkflow } from "@context-guardian/workflow";
import { readWorkflowText } from "../../../pipeline/workflow/position.ts";
import { join } from "../../../runtime/path.ts";
import { reallyInside } from "../../../runtime/project.ts";
import type { System } from "../../../runtime/system.ts";
import type { Facts } from "./cache.ts";

const PLANS = [
  [".", /^master[-_]plan\.md$/i],
  [".planning", /^state\.md$/i],
] as const;

/** The phase of the first plan that is under way, or else of one that is finished. */
export async function planPhase(system: System, project: string): Promise<Facts["phase"]> {
  const phases = [];
  for (const [folder, pattern] of PLANS) {
    const names = await system.list(join(project, folder)).catch(() => []);
    const name = names.find((each) => pattern.test(each));
    if (!name) continue;
    const position = await readInside(system, project, join(folder, name), (text) =>
      readWorkflow(name, text),
    );
    if (!position?.phase) continue;
    phases.push({ id: position.phase.id, total: position.phase.total, finished: position.finished });
  }
  return phases.find(({ finished }) => !finished) ?? phases[0] ?? null;
}

/** The result that another tool has left in `.claude/.test-status`. */
export async function recordedTests(system: System, project: string): Promise<Facts["tests"]> {
  const status = await readInside(system, project, ".claude/.test-status", readTestStatus);
  return status ? { at: status.at, passed: status.passed } : null;
}

/** A file that links out of the project, is too large or cannot be understood costs only its own segment. */
async function readInside<T>(
  system: System,
  project: string,
  file: string,
  parse: (text: string) => T,
): Promise<T | undefined> {
  try {
    const path = join(project, file);
    return (await reallyInside(system, project, path))
      ? parse(await readWorkflowText(system, path))
      : undefined;
  } catch {
    return undefined;
  }
}
