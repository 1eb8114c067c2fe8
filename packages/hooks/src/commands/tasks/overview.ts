import {
  handoffSavedAt,
  limitIn,
  type Marks,
  marksOf,
  oneLine,
  tokensIn,
} from "@context-guardian/core/internal";
import { maskInTask } from "../../pipeline/journal.ts";
import { maskSecrets } from "../../runtime/secrets/mask.ts";
import type { System } from "../../runtime/system.ts";
import type { AgentContext, Host } from "../../state/context.ts";
import { costOf } from "../../state/cost.ts";
import { isLive, type ListedSession } from "../../state/liveness.ts";
import { storedHead } from "../../state/open-context.ts";
import { fillOf } from "../status.ts";
import { groupIntoTasks, type Task } from "./group.ts";
import { inspectSession } from "./inspect.ts";
import type { TaskState } from "./state.ts";

/** What `sessions --json` prints for a task. Programs rely on it: add fields, and change none. */
export interface TaskRow {
  /** The session that has the work now, and all of the task's sessions, oldest first. */
  session: string;
  sessions: string[];
  host: string;
  task: string;
  /** The checklist that the task is an item of. */
  queue: string | null;
  worktree: string;
  worktreeRemoved: boolean;
  state: TaskState;
  /** What a blocked task asks, and why a stopped one stopped. */
  question: string | null;
  reason: string | null;
  /** How full the current context is. Null if that is not known. */
  fill: { tokens: number; limit: number; percent: number; thresholds: Marks } | null;
  contexts: number;
  handoffSavedAt: string | null;
  /** In US dollars, over the sessions whose cost is known. */
  cost: number | null;
  activeAt: string;
}

export interface Overview {
  /** Running tasks first, then the latest. */
  rows: TaskRow[];
  hasOlder: boolean;
  /** Why a session could not be read. */
  failures: string[];
}

/** Tasks that were last active before `since` are listed only as far as `limit` rows. Running ones always are. */
export interface Extent {
  limit: number;
  since: number;
}

const MAX_TITLE = 200;
const MAX_REASON = 1000;

export async function overviewOf(
  system: System,
  hosts: Host[],
  sessions: ListedSession[],
  { limit, since }: Extent = { limit: Infinity, since: 0 },
): Promise<Overview> {
  const overview: Overview = { rows: [], hasOlder: false, failures: [] };
  for (const task of await groupIntoTasks(system, sessions)) {
    if (overview.rows.length >= limit && task.current.activeAt < since && !isLive(system, task.current)) {
      overview.hasOlder = true;
      continue;
    }
    try {
      const row = await rowOf(system, hosts, task);
      if (row) overview.rows.push(row);
    } catch (error) {
      overview.failures.push(oneLine(`Session ${task.current.id}: ${(error as Error).message}`, 400));
    }
  }
  overview.rows.sort((one, other) => Number(other.state === "running") - Number(one.state === "running"));
  return overview;
}

/** Undefined for a session that was closed before anything was asked in it. */
async function rowOf(
  system: System,
  hosts: Host[],
  { current, sessions }: Task,
): Promise<TaskRow | undefined> {
  const { context, checkpoint, state, reason, activeAt } = await inspectSession(system, hosts, current);
  const run = sessions.findLast((session) => session.run)?.run;
  const title = run?.title ?? checkpoint.task ?? "";
  const savedAt = handoffSavedAt(context.snapshot);
  if (!title && !savedAt && !checkpoint.calls && state !== "running") return undefined;

  // A question is the agent's own words, which may repeat a secret.
  const why = reason
    ? oneLine(await (state === "blocked" ? maskInTask(context, reason) : maskSecrets(reason)), MAX_REASON)
    : null;
  const worktree = current.worktree ?? current.project;
  let cost = await costOf(context.system, current, checkpoint);
  for (const earlier of sessions.slice(0, -1)) {
    const spent = await costOf(system, earlier, await storedHead(system, earlier.id));
    if (spent) cost = (cost ?? 0) + spent;
  }
  return {
    session: current.id,
    sessions: sessions.map(({ id }) => id),
    host: current.host,
    task: oneLine(await maskSecrets(title), MAX_TITLE),
    queue: run?.queue ?? null,
    worktree,
    worktreeRemoved: !(await system.stat(worktree)),
    state,
    question: state === "blocked" ? why : null,
    reason: state === "stopped" ? why : null,
    fill: await currentFill(context),
    contexts: Math.max(checkpoint.resets + 1, sessions.length, current.run?.context ?? 0),
    handoffSavedAt: savedAt ? new Date(savedAt).toISOString() : null,
    cost: cost ?? null,
    activeAt: new Date(activeAt).toISOString(),
  };
}

/** Quiet steps are not stored, so the snapshot serves only once the host has deleted the transcript. */
async function currentFill(context: AgentContext): Promise<TaskRow["fill"]> {
  const { snapshot, policy } = context;
  const measured = await fillOf(context);
  const [tokens, limit] = measured.tokens
    ? [measured.tokens, measured.limit.tokens]
    : [tokensIn(snapshot), limitIn(snapshot)];
  if (!tokens || !limit) return null;
  return {
    tokens,
    limit,
    percent: Math.floor((1000 * tokens) / limit) / 10,
    thresholds: marksOf(policy, limit),
  };
}
