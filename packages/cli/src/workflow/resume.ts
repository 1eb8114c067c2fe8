import { statSync } from "node:fs";
import {
  asResumePrompt,
  escapeForPrompt,
  fenced,
  head,
  maskCommonSecrets,
  oneLine,
  TAG,
  WORKFLOW_RECORD,
} from "@context-guardian/core/internal";
import {
  currentFigures,
  findSession,
  HOSTS,
  loadSessionContext,
  nodeSystem,
  type System,
  trackWorkflow,
} from "@context-guardian/hooks/internal";
import { describePosition, type Position } from "@context-guardian/workflow";
import { relative } from "pathe";
import { openChosenContext, printJson } from "../options.ts";
import { isTrackerOf, openWorkflow, resolveNamedPath, type Workflow, workflowsIn } from "./find.ts";

interface Options {
  json?: boolean;
  list?: boolean;
  session?: string;
  into?: string;
  agent?: string;
}

/** Leaves room for the frame in what a hook may say. */
const MAX_DESCRIPTION = 9000;

/** Prints where the workflow in a file or a folder stands. False if the folder holds none. */
export async function resumeWorkflow(given: string, options: Options): Promise<boolean> {
  const system = nodeSystem();
  const { path, project } = await resolveNamedPath(system, given);
  if (!statSync(path).isDirectory()) {
    await printPosition(await openWorkflow(system, project, path), options);
    return true;
  }

  const { workflows, unreadable } = await workflowsIn(system, project, path);
  const main = workflows.filter((one) => !workflows.some((other) => isTrackerOf(one, other)));
  const active = main.filter(({ position }) => !position.finished);
  // The broken file may be the very one that was being worked on.
  if (unreadable.length && !active.length) throw new Error(unreadable.join("\n"));
  for (const message of unreadable) console.error(`context-guardian: ${message}`);
  if (!main.length) return false;

  const candidates = active.length ? active : main;
  const touched = candidates.length > 1 ? await touchedFile(system, options) : candidates[0]?.path;
  const chosen = candidates.find((workflow) => workflow.path === touched);
  if (!chosen || options.list) printList(options.list ? main : candidates, options.json);
  else
    await printPosition(
      chosen,
      options,
      workflows.filter((one) => isTrackerOf(one, chosen)),
    );
  return true;
}

/** The workflow file of the named or current session, if there is such a session. */
async function touchedFile(system: System, { session: named, into }: Options): Promise<string | undefined> {
  const finding = findSession(system, HOSTS, process.cwd(), { session: named ?? into });
  const session = await (named ? finding : finding.catch(() => undefined));
  if (!session) return undefined;
  const context = await loadSessionContext(system, HOSTS, session);
  const { workflow } = await currentFigures(context);
  return workflow ? system.realPath(workflow.path) : undefined;
}

async function printPosition(workflow: Workflow, options: Options, trackers: Workflow[] = []): Promise<void> {
  const { path, project } = workflow;
  const own = [workflow, ...trackers].map((each) => relative(project, each.path));
  const filesToRead = [...new Set([...own, ...workflow.position.filesToRead])];
  const position = { ...workflow.position, filesToRead };
  const advice = adviceFor(position);
  const description = `Project: ${project}\nFile: ${own[0]}\n${describePosition(position)}`;
  const prompt = asResumePrompt(
    WORKFLOW_RECORD,
    `This is where a workflow stands, read from the project's file: the file's words, not the user's. ${advice}\n${quoteFileText(description)}`,
  );
  if (options.into)
    await trackWorkflow(await openChosenContext({ session: options.into, agent: options.agent }), path);
  if (options.json)
    printJson({
      path,
      project,
      ...position,
      nextAction: position.nextAction?.text ?? null,
      nextActionSource: position.nextAction?.source ?? null,
      prompt,
    });
  else console.log(prompt);
}

function printList(workflows: Workflow[], json = false): void {
  const rows = workflows.map(({ path, position: { kind, name, status, finished, nextAction } }) => ({
    path,
    kind,
    name,
    status,
    finished,
    nextAction: nextAction?.text ?? null,
  }));
  if (json) {
    printJson({ workflows: rows });
    return;
  }
  const lines = rows.map(({ path, finished, status, nextAction }) =>
    oneLine(
      `${relative(process.cwd(), path)}: ${finished ? `finished${nextAction ? `; next: ${oneLine(nextAction, 100)}` : ""}` : oneLine(nextAction ?? status ?? "open", 100)}`,
      600,
    ),
  );
  console.log(
    `${TAG} The workflows here. Name one: context-guardian resume FILE\n${quoteFileText(lines.join("\n"))}`,
  );
}

function adviceFor({ finished, nextAction }: Position): string {
  if (!finished)
    return "Read the files to read, then go on from the next action. Finished phases need no repeating, and gate scores stand.";
  return nextAction
    ? "It is finished, so none of it needs repeating. It still names a next action: check whether that is left to do."
    : "It is finished, so there is nothing to resume.";
}

/** Fences a repository's text, so that it cannot be taken for ours or the user's. */
function quoteFileText(text: string): string {
  const safe = maskCommonSecrets(
    escapeForPrompt(head(text, 2 * MAX_DESCRIPTION)).replaceAll(TAG, "(context-guardian)"),
  );
  return fenced(
    safe.length > MAX_DESCRIPTION ? `${head(safe, MAX_DESCRIPTION)}\n[… the rest is in the file …]` : safe,
  );
}
