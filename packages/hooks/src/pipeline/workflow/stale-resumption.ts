import {
  digestOf,
  type JournalHead,
  type Messages,
  oneLine,
  TAG,
  workflowKind,
} from "@context-guardian/core/internal";
import * as z from "zod/mini";
import { git } from "../../runtime/node/git.ts";
import { join } from "../../runtime/path.ts";
import { reallyInside } from "../../runtime/project.ts";
import type { AgentContext } from "../../state/context.ts";
import { jsonFile } from "../../state/files.ts";
import { projectPath } from "../../state/folder.ts";
import { markInContext } from "../../state/open-context.ts";
import { currentFigures } from "../journal.ts";
import { readWorkflowText } from "./position.ts";

/** The times of files that one step writes may differ by this much. */
const SAME_STEP_MS = 1000;
const MAX_CHANGES = 500;

const schema = () => z.object({ version: z.literal(1), digest: z.string(), writtenAt: z.number() });

/**
 * One note in each context if `resumption` is older than the work done since.
 * @param edited The file that a tool is about to edit. Without it, the session's workflow is meant.
 */
export async function staleResumptionNote(context: AgentContext, edited?: string): Promise<Messages> {
  const { system, session, agent } = context;
  if (agent || (edited && workflowKind(edited) !== "orchestration")) return {};
  const checkpoint = await currentFigures(context);
  const path = edited ?? checkpoint.workflow?.path ?? "";
  if (workflowKind(path) !== "orchestration" || !(await reallyInside(system, session.project, path)))
    return {};

  const writtenAt = await whenWritten(context, path);
  if (!writtenAt || (await lastWork(context, checkpoint)) <= writtenAt + SAME_STEP_MS) return {};
  if (!(await markInContext(context, `resumption ${path}`).set())) return {};
  return {
    toAgent: `${TAG} The resumption section of ${JSON.stringify(oneLine(path, 300))} is older than the work done since. Nothing is blocked; unless this step does so, bring its state and next step up to date, so that a fresh context can go on from there.`,
  };
}

/**
 * When the author last changed `resumption`, if there is one. The flat layout has no time and models guess
 * theirs, so we remember what it said, and date a change by the file. `updated_at` is used only the first time.
 */
async function whenWritten({ system, session }: AgentContext, path: string): Promise<number | undefined> {
  const { authoredResumptionOf } = await import("@context-guardian/workflow");
  // A file that is missing or broken is about to be written, or the checkpoint will report it.
  const authored = await readWorkflowText(system, path)
    .then(authoredResumptionOf)
    .catch(() => undefined);
  const modifiedAt = (await system.stat((await system.realPath(path)) ?? path))?.modifiedAt ?? 0;
  const digest = digestOf(authored?.text ?? "");
  const memo = projectPath(system, session.project, `resumption-${digestOf(path)}.json`);
  const { writtenAt } = await jsonFile(system, memo, schema).change((known) => {
    if (known?.digest === digest) return known;
    const claimed = (!known && authored?.updatedAt) || modifiedAt;
    return { version: 1 as const, digest, writtenAt: Math.min(claimed, modifiedAt) };
  });
  return authored && writtenAt;
}

/** The latest edit or finished agent. Git shows what commands, subagents and earlier sessions wrote. */
async function lastWork(
  { system, session }: AgentContext,
  { edited, agentEndedAt = 0 }: JournalHead,
): Promise<number> {
  const listed = await git(session.project, [
    "ls-files",
    "-z",
    "--modified",
    "--others",
    "--exclude-standard",
  ]);
  const changed = (listed ?? "").split("\0", MAX_CHANGES).filter((name) => name && !workflowKind(name));
  const files = await Promise.all(changed.map((name) => system.stat(join(session.project, name))));
  return Math.max(
    agentEndedAt,
    ...edited.flatMap(({ path, at }) => (workflowKind(path) ? [] : at)),
    ...files.map((file) => file?.modifiedAt ?? 0),
  );
}
