import { statSync } from "node:fs";
import { oneLine } from "@context-guardian/core/internal";
import {
  checkForNewHandoff,
  findSession,
  HOSTS,
  loadSessionContext,
  nodeSystem,
  recordResumption,
  type SessionChoice,
  sessionFacts,
  trackWorkflow,
} from "@context-guardian/hooks/internal";
import { reportMistakes } from "../options.ts";
import { about, confine } from "./find.ts";

/** Writes a checkpoint into a workflow's `resumption`, with what its project's session knows, if there is one. */
export async function recordInWorkflow(given: string, subject: SessionChoice): Promise<void> {
  const system = nodeSystem();
  const { path, project } = await confine(system, given);
  if (statSync(path).isDirectory() || !/\.ya?ml$/i.test((await system.realPath(path)) ?? ""))
    throw new Error(`${oneLine(given, 500)}: Only an ORCHESTRATION.yaml has a resumption section to write.`);

  const session = await findSession(system, project, subject);
  const isAbout = session && (subject.session || session.project === project);
  const context = isAbout ? await loadSessionContext(system, HOSTS, session, subject.agent) : undefined;
  if (context) {
    reportMistakes(context.mistakes);
    await checkForNewHandoff(context);
  }
  await about(path, recordResumption(system, path, context ? await sessionFacts(context) : {}));
  if (context && !context.session.ended) await trackWorkflow(context, path);
}
