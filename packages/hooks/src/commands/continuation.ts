import {
  asResumePrompt,
  editedFiles,
  isHandoffCurrent,
  oneLine,
  RESUME_OPENING,
  renderRecord,
} from "@context-guardian/core/internal";
import { currentRecord } from "../pipeline/record.ts";
import { recordSizeFor } from "../pipeline/restore.ts";
import { checkForNewHandoff } from "../pipeline/send-event.ts";
import { resolve } from "../runtime/path.ts";
import type { AgentContext } from "../state/context.ts";
import { safeName } from "../state/folder.ts";
import { updateSession } from "../state/session.ts";

/** What `resume --json` prints for a session. */
export interface Continuation {
  session: string;
  savedAt: string | null;
  /** From the handoff, unless something has been asked or done since. */
  nextAction: string | null;
  filesToRead: string[];
  prompt: string;
}

/** The bytes that fit one argument of a command line. */
const MAX_PROMPT = process.platform === "win32" ? 30_000 : 120_000;
const MAX_FILES = 20;

/** A self-contained prompt that goes on with a session's work, here or on another machine. `project` is where it is asked for. */
export async function continuationOf(earlier: AgentContext, project: string): Promise<Continuation> {
  const { session } = earlier;
  const opening = RESUME_OPENING + (await remarkOnFolder(earlier, project));
  await checkForNewHandoff(earlier);
  const record = await currentRecord(earlier);
  const workflow = record.workflowPosition && record.head.workflow;
  const size = await recordSizeFor(earlier, "rotation");
  const bounds = {
    size,
    room: MAX_PROMPT,
    costOf: Buffer.byteLength,
    recall: "context-guardian's recall skill or tool",
  };
  const edited = editedFiles(record.entries).map((path) => resolve(record.head.cwd ?? session.cwd, path));
  const files = [...(workflow ? [workflow.path] : []), ...edited];
  // This shows the session that gets the prompt that `resume` really printed it.
  await updateSession(earlier.system, session, { isPrinted: true }).catch(earlier.system.log);
  return {
    session: session.id,
    savedAt: record.handoff?.at ? new Date(record.handoff.at).toISOString() : null,
    nextAction: (isHandoffCurrent(record) && record.nextAction) || null,
    filesToRead: [...new Set(files)].slice(0, MAX_FILES),
    prompt: asResumePrompt(safeName(session.id), renderRecord(opening, record, bounds).text),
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
