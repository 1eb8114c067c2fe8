import { asResumePrompt, oneLine, RESUME_OPENING, renderRecord } from "@context-guardian/core/internal";
import { resumedRecordPath } from "../handoff/paths.ts";
import { takeCheckpointIfPossible } from "../journal/checkpoint.ts";
import { workRecord } from "../journal/record.ts";
import { writeWholeRecord } from "../pipeline/restore.ts";
import { checkForNewHandoff } from "../pipeline/send-event.ts";
import type { AgentContext } from "../sessions/context.ts";
import { safeName } from "../stores/paths.ts";

/** What `resume --json` prints for a session. */
export interface Continuation {
  session: string;
  savedAt: string | null;
  nextAction: string | null;
  filesToRead: string[];
  prompt: string;
}

/** Fits one argument of a command line, on Windows too. */
const MAX_PROMPT = 30_000;
const MAX_FILES = 20;

/** A self-contained prompt that goes on with a session's work, here or on another machine. `project` is where it is asked for. */
export async function continuationOf(earlier: AgentContext, project: string): Promise<Continuation> {
  const { session } = earlier;
  const opening = RESUME_OPENING + (await remarkOnFolder(earlier, project));
  await checkForNewHandoff(earlier);
  const record = await workRecord(earlier, await takeCheckpointIfPossible(earlier));
  const { edited } = record.checkpoint;
  const workflow = record.workflowPosition && record.checkpoint.workflow;
  const wholeText = await writeWholeRecord(
    earlier,
    resumedRecordPath(earlier),
    renderRecord(opening, record),
  );
  const bounds = { room: MAX_PROMPT, recall: "context-guardian's recall skill or tool" };
  // Not every host, and no other machine, can read the file. So it is named only if the prompt is cut.
  const isCut = renderRecord(opening, record, { ...bounds, room: Infinity }).length > MAX_PROMPT;
  const files = [...(workflow ? [workflow.path] : []), ...edited.map(({ path }) => path).reverse()];
  return {
    session: session.id,
    savedAt: record.handoff?.at ? new Date(record.handoff.at).toISOString() : null,
    nextAction: record.nextAction ?? null,
    filesToRead: [...new Set(files)].slice(0, MAX_FILES),
    prompt: asResumePrompt(
      safeName(session.id),
      renderRecord(opening, record, isCut ? { ...bounds, wholeText } : bounds),
    ),
  };
}

/** The record's paths are those of the earlier session's worktree. */
async function remarkOnFolder({ system, session }: AgentContext, project: string): Promise<string> {
  const worktree = session.worktree ?? session.project;
  const isRemoved = !(await system.stat(worktree));
  if (worktree === project && !isRemoved) return "";
  const name = JSON.stringify(oneLine(worktree, 300));
  return ` That session worked in ${name}${isRemoved ? ", which has been removed: check which of its changes were committed" : ""}.`;
}
