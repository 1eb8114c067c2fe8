import { statSync } from "node:fs";
import { oneLine } from "@context-guardian/core/internal";
import {
  contextOf,
  findSession,
  lookForSave,
  nodeSystem,
  recordResumption,
  type Subject,
  sessionFacts,
  workOn,
} from "@context-guardian/hooks/internal";
import { reportMistakes } from "../subject.ts";
import { about, confine } from "./find.ts";

/** Writes a checkpoint into a workflow's `resumption`, with what its project's session knows, if there is one. */
export async function recordInWorkflow(given: string, subject: Subject): Promise<void> {
  const system = nodeSystem();
  const { path, project } = await confine(system, given);
  if (statSync(path).isDirectory() || !/\.ya?ml$/i.test((await system.realPath(path)) ?? ""))
    throw new Error(`${oneLine(given, 500)}: Only an ORCHESTRATION.yaml has a resumption section to write.`);

  const session = await findSession(system, project, subject);
  const isAbout = session && (subject.session || session.project === project);
  const guarded = isAbout ? await contextOf(system, session, subject.agent) : undefined;
  if (guarded) {
    reportMistakes(guarded.mistakes);
    await lookForSave(guarded);
  }
  await about(path, recordResumption(system, path, guarded ? await sessionFacts(guarded) : {}));
  if (guarded && !guarded.session.ended) await workOn(guarded, path);
}
