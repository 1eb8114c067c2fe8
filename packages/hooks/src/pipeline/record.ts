import type { Contents } from "@context-guardian/core/internal";
import {
  progressSinceSave,
  type RewoundEdit,
  type Snapshot,
  type WorkRecord,
} from "@context-guardian/core/internal";
import { gitState } from "../runtime/node/git.ts";
import { maskSecrets } from "../runtime/secrets/mask.ts";
import type { System } from "../runtime/system.ts";
import type { AgentContext, Host } from "../state/context.ts";
import { isUnstored } from "../state/open-context.ts";
import { projectPins } from "../state/project-pins.ts";
import { journalOf, readJournal, updateJournal } from "./journal.ts";
import { workflowPosition } from "./workflow/position.ts";

/** The record of an agent's work as it stands now. A journal that cannot be stored is still read. */
export async function currentRecord(context: AgentContext, ended?: Snapshot): Promise<WorkRecord> {
  await updateJournal(context).catch(context.system.log);
  const contents = await readJournal(context).catch(() => withoutTranscript(context));
  return workRecord(context, contents, ended);
}

/** What is stored, with the saved handoff, is restored even if the host's transcript cannot be read. */
async function withoutTranscript(context: AgentContext): Promise<Contents> {
  const host: Host = { ...context.host, activitiesSince: async (_, cursor) => cursor };
  const contents = await readJournal({ ...context, host }, { store: false });
  return {
    ...contents,
    gaps: [...contents.gaps, "The host's transcript could not be read, so the latest steps may be missing."],
  };
}

/** Gathers what is known of an agent's work. `ended` is how its context stood when it ended. */
export async function workRecord(
  context: AgentContext,
  contents: Contents,
  ended: Snapshot = context.snapshot,
): Promise<WorkRecord> {
  const { system, session } = context;
  const { head } = contents;
  // This folder's git state may have nothing to do with a transcript that the guardian never saw.
  const git = isUnstored(context) ? undefined : gitState(head.cwd ?? session.project);
  // Subagents end with their host.
  const work = session.ended ? { ...contents, head: { ...head, open: [] } } : contents;
  const position = await workflowPosition(context, head);
  return {
    ...work,
    entries: [
      ...(isUnstored(context) ? [] : await projectPins(system, session, maskSecrets)),
      ...work.entries,
    ],
    folder: session.project,
    // The Markdown parser is large, so it is loaded only for a handoff.
    nextAction: work.handoff && (await import("@context-guardian/workflow")).nextStepOf(work.handoff.text),
    workflowPosition: position && (await journalOf(context).mask(position)),
    keptEdits: await keptEdits(system, work.rewoundEdits),
    git: await git,
    ended: progressSinceSave(ended),
    now: Date.now(),
  };
}

/** A file's time can be this much coarser than a transcript's. */
const FILE_TIME_STEP = 1000;

/** A host that restores a file along with the conversation writes or removes it after the turn that edited it. */
async function keptEdits(system: System, edits: RewoundEdit[]): Promise<string[]> {
  const kept = new Set<string>();
  for (const { path, from, until } of edits) {
    const file = await system.stat(path).catch(() => undefined);
    if (file && file.modifiedAt >= from - FILE_TIME_STEP && Math.floor(file.modifiedAt) <= until)
      kept.add(path);
  }
  return [...kept];
}
