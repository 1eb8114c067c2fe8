import { type JournalHead, openTodos, runningAgents } from "@context-guardian/core/internal";
import { currentFigures, journalOf } from "../../../pipeline/journal.ts";
import { git } from "../../../runtime/node/git.ts";
import type { System } from "../../../runtime/system.ts";
import type { AgentContext } from "../../../state/context.ts";
import { loadContext, storedHead } from "../../../state/open-context.ts";
import { readSession } from "../../../state/session.ts";
import { claudeCode } from "../host.ts";
import { cacheFile, claimPath, type Facts, transcriptSize } from "./cache.ts";
import { planPhase, recordedTests } from "./project-files.ts";

/** Nobody waits for a refresh, so git gets longer than it does in a hook. */
const GIT_DEADLINE = 20_000;
/** With more tool calls than this to read, the checkpoint is stored, so that the next refresh starts from there. */
const FAR_BEHIND = 100;

/** Gathers the slow facts into the cache. After a failure the claim file stays, which delays the next attempt. */
export async function refreshFacts(home: System, id: string): Promise<void> {
  const session = await readSession(home, id);
  if (!session) return;
  const context = await loadContext(home, claudeCode, session);
  const { system } = context;
  const [at, size] = [Date.now(), await transcriptSize(context)];
  const [repository, phase, recorded, checkpoint] = await Promise.all([
    repositoryFacts(session.project),
    planPhase(system, session.project),
    recordedTests(system, session.project),
    currentCheckpoint(context),
  ]);
  const facts: Facts = {
    ...repository,
    phase,
    tests: recorded && recorded.at > (checkpoint.tests?.at ?? 0) ? recorded : checkpoint.tests,
    agents: runningAgents(checkpoint).map(({ type }) => type),
    todos: openTodos(checkpoint).length,
    counts: checkpoint.counts.map(({ used }) => used),
  };
  await cacheFile(system, id).change(() => ({ version: 1 as const, at, took: Date.now() - at, size, facts }));
  await system.remove(claimPath(system, id));
}

async function repositoryFacts(project: string): Promise<Pick<Facts, "dirty" | "worktrees">> {
  const [changes = "", list = ""] = await Promise.all([
    git(project, ["status", "--porcelain=v1"], GIT_DEADLINE),
    git(project, ["worktree", "list", "--porcelain"], GIT_DEADLINE),
  ]);
  const linked = list.trim().split("\n\n").slice(1);
  return {
    dirty: changes.split("\n").length - 1,
    worktrees: linked.filter((entry) => !/^prunable/m.test(entry)).length,
  };
}

async function currentCheckpoint(context: AgentContext): Promise<JournalHead> {
  const stored = await storedHead(context.system, context.session.id);
  const current = await currentFigures(context);
  if (context.policy.enabled && current.calls - (stored?.calls ?? 0) > FAR_BEHIND)
    await journalOf(context).update();
  return current;
}
