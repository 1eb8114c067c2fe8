import { statSync } from "node:fs";
import { oneLine } from "@context-guardian/core/internal";
import {
  checkForNewHandoff,
  findSession,
  HOSTS,
  loadSessionContext,
  nodeSystem,
  type SessionChoice,
  saveResumption,
  sessionFacts,
  trackWorkflow,
} from "@context-guardian/hooks/internal";
import { reportMistakes } from "../options.ts";
import { namingFile, resolveNamedPath } from "./find.ts";

/** Writes a checkpoint into a workflow's `resumption`, with what its project's session knows, if there is one. */
export async function recordInWorkflow(given: string, choice: SessionChoice): Promise<void> {
  const system = nodeSystem();
  const { path, project } = await resolveNamedPath(system, given);
  if (statSync(path).isDirectory() || !/\.ya?ml$/i.test((await system.realPath(path)) ?? ""))
    throw new Error(`${oneLine(given, 500)}: Only an ORCHESTRATION.yaml has a resumption section to write.`);

  const session = await findSession(system, HOSTS, project, choice);
  const isRelevant = session && (choice.session || session.project === project);
  const context = isRelevant ? await loadSessionContext(system, HOSTS, session, choice.agent) : undefined;
  if (context) {
    reportMistakes(context.mistakes);
    await checkForNewHandoff(context);
  }
  await namingFile(path, saveResumption(system, path, context ? await sessionFacts(context) : {}));
  if (context && !context.session.ended) await trackWorkflow(context, path);
}
