import type { Contents } from "@context-guardian/core/internal";
import {
  type Activity,
  type Call,
  type Conversation,
  GAPS,
  Journal,
  type JournalHead,
} from "@context-guardian/core/internal";
import { dirname, isAbsolute, join } from "../runtime/path.ts";
import { findProject, isInside, reallyInside } from "../runtime/project.ts";
import { maskSecrets } from "../runtime/secrets/mask.ts";
import type { AgentContext } from "../state/context.ts";
import { isStatePath } from "../state/folder.ts";
import { readForgotten } from "../state/forgotten.ts";
import { loadContext } from "../state/open-context.ts";
import { readSession, updateSession } from "../state/session.ts";
import { updateResumption } from "./workflow/resumption.ts";

/** An agent's journal, fed from its host's transcript. */
export function journalOf(context: AgentContext): Journal {
  const { system, host, session, agent, store, key } = context;
  const conversation: Conversation = (head, visit) =>
    host.activitiesSince(context, head.cursor ?? undefined, (activity) =>
      visit(
        activity.type === "call"
          ? { ...activity, call: withOwnPaths(context, head, activity.call) }
          : activity,
      ),
    );
  return new Journal({
    store,
    key,
    mask: maskSecrets,
    prompter: agent ? "launcher" : "user",
    conversation: host.name === session.host ? conversation : undefined,
    async journalOf(id) {
      const earlier = (await readSession(system, id)) ?? { ...session, id, host: "" };
      return journalOf({ ...(await loadContext(system, host, earlier)), warnings: context.warnings });
    },
    parent: agent ? async () => journalOf(await loadContext(system, host, session)) : undefined,
    forgottenElsewhere: () => readForgotten(system),
    onDamage: (error) =>
      system.log(`The journal of session ${session.id} is being read again: ${error.message}`),
  });
}

/** Makes paths absolute, since some hosts' tools take relative ones. Writing a handoff is no edit. */
function withOwnPaths({ system, session }: AgentContext, { cwd }: JournalHead, call: Call): Call {
  if (!call.edits && !call.reads) return call;
  const absolute = (path: string) => (isAbsolute(path) ? path : join(cwd ?? session.cwd, path));
  const isOurs = (path: string) =>
    isStatePath(system, path) || (!!session.handoffStem && isInside(dirname(session.handoffStem), path));
  return {
    ...call,
    edits: call.edits?.map(absolute).filter((path) => !isOurs(path)),
    reads: call.reads?.map(absolute),
  };
}

/** Brings the stored journal up to date, and then what follows from it for the session and its workflow file. */
export async function updateJournal(context: AgentContext): Promise<JournalHead> {
  const { system, session, agent } = context;
  const head = await journalOf(context).update();
  if (head.unreadable) {
    const text = `Part of this session's transcript was not understood, so what is put back after a reset may be incomplete: ${head.unreadable}. A newer context-guardian may read it.`;
    context.warnings.push({ topic: "unreadable", text });
  }
  const path = head.workflow?.path;
  const workflow = path && (await reallyInside(system, session.project, path)) ? path : undefined;
  const worktree = head.cwd ? await findProject(system, head.cwd) : undefined;
  if (!agent && (workflow !== session.workflow || worktree !== session.worktree))
    await updateSession(system, session, { workflow, worktree });
  if (workflow) await updateResumption(context, workflow);
  return head;
}

/** The head as it would be now, for callers that want only counts and paths. Nothing is stored, or masked. */
export function currentFigures(context: AgentContext): Promise<JournalHead> {
  return journalOf(context).draft({ masks: false }).update();
}

/** Masks a text about an agent's work, and in it every value that its conversation has shown to be a secret. */
export async function maskInTask(context: AgentContext, text: string): Promise<string> {
  const journal = journalOf(context).draft();
  await journal.update();
  return journal.mask(text);
}

/** All that stands now. What is new is stored too, unless `store` is false. No workflow file is changed. */
export async function readJournal(context: AgentContext, { store = true } = {}): Promise<Contents> {
  const readNow = async (journal: Journal) => {
    await journal.update();
    return journal.read();
  };
  // A disk that takes no writes must not keep back what the transcript and the stored journal hold.
  const stored = store ? await readNow(journalOf(context)).catch(() => undefined) : undefined;
  const contents = stored ?? (await readNow(journalOf(context).draft()));
  if (contents.gaps.includes(GAPS.damage)) context.warnings.push({ topic: "damage", text: GAPS.damage });
  return contents;
}

/** Adds something that no transcript shows, after all that the transcript does. */
export async function addToJournal(context: AgentContext, activity: Activity): Promise<void> {
  const journal = journalOf(context);
  await journal.update();
  await journal.append([activity]);
}

/** Makes a workflow part of an agent's later records, as reading the file with a tool would. */
export async function trackWorkflow(context: AgentContext, path: string): Promise<void> {
  await journalOf(context).change((head) => Object.assign(head, { workflow: { path } }));
}
