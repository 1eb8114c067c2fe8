// Removes a forgotten entry's text from what we keep beside the journal.
import {
  cellOf,
  digestOf,
  FORGOTTEN,
  type Forgetting,
  oneLine,
  openSnapshot,
  scrubJson,
  update,
  withHandoffRewritten,
} from "@context-guardian/core/internal";
import { projectHandoffs } from "../handoff/project-files.ts";
import { sharedHandoffPath } from "../handoff/shared-file.ts";
import { errorLogs } from "../runtime/node/error-log.ts";
import { rewriteFile } from "../runtime/node/rewrite.ts";
import { join } from "../runtime/path.ts";
import type { System } from "../runtime/system.ts";
import { maskSecrets } from "../secrets/mask.ts";
import type { AgentContext } from "../sessions/context.ts";
import { updateSession } from "../sessions/session.ts";
import { sessionDir, stateDir } from "../stores/paths.ts";

/** In milliseconds. A younger temporary file may belong to a hook that is running. */
const ABANDONED_AFTER = 1000;

/** @param agents The session's agents, its main one included. */
export async function forgetInFiles(
  context: AgentContext,
  agents: AgentContext[],
  forgetting: Forgetting,
): Promise<void> {
  const { system, session } = context;
  const folders = [
    sessionDir(system, session.id),
    ...agents.map(({ dir }) => dir),
    ...(session.run ? [join(stateDir(system), "reports")] : []),
  ];
  const shared = await sharedHandoffPath(context);
  const paths = [
    ...errorLogs(system),
    ...(await projectHandoffs(system, session)),
    ...(shared ? [shared] : []),
  ];
  for (const folder of folders) {
    await removeLeftovers(system, folder);
    // Handoffs, records, `run`'s reports, and the notes of in-process hosts.
    const names = (await system.list(folder)).filter((name) => /\.(?:md|txt)$|^notes\.json$/.test(name));
    paths.push(...names.map((name) => join(folder, name)));
  }
  for (const path of paths) {
    if (await scrubFile(system, path, forgetting)) await noteRewritten(system, agents, path);
  }
  await scrubTask(context, forgetting);
}

/** A crash leaves temporary files, and a damaged file is set aside. Neither can be read, so they go whole. */
async function removeLeftovers(system: System, folder: string): Promise<void> {
  for (const name of await system.list(folder)) {
    const path = join(folder, name);
    const file = /\.(?:corrupt|tmp)$/.test(name) ? await system.stat(path) : undefined;
    if (file?.kind !== "file") continue;
    if (name.endsWith(".corrupt") || Date.now() - file.modifiedAt > ABANDONED_AFTER)
      await system.remove(path);
  }
}

/** Returns whether the file has changed. Its time stays, since a handoff is judged by it. */
async function scrubFile(system: System, path: string, forgetting: Forgetting): Promise<boolean> {
  if ((await system.stat(path))?.kind !== "file") return false;
  const stored = (await system.read(path)) ?? "";
  const scrubbed = path.endsWith(".json")
    ? scrubJson(stored, forgetting)
    : await scrubText(stored, forgetting);
  if (scrubbed !== stored) rewriteFile(path, () => scrubbed, true);
  return scrubbed !== stored;
}

/** A handoff file is as the agent wrote it, while the entry is masked. The file is masked only if that hides a quote. */
async function scrubText(text: string, { scrub }: Forgetting): Promise<string> {
  const masked = await maskSecrets(text);
  const [plain, afterMasking] = [scrub(text), scrub(masked)];
  return afterMasking === masked || afterMasking === (await maskSecrets(plain)) ? plain : afterMasking;
}

/** Otherwise the next step would take a changed handoff file for a new save. */
async function noteRewritten(system: System, agents: AgentContext[], path: string): Promise<void> {
  const digest = digestOf((await system.read(path)) ?? "");
  for (const { store, key } of agents) {
    await update(
      cellOf(store, key, "snapshot"),
      (stored) => stored && JSON.stringify(withHandoffRewritten(openSnapshot(stored), path, digest)),
    );
  }
}

/** `run` keeps the start of a task, and the reason for its ending, on the session. */
async function scrubTask({ system, session }: AgentContext, { entry, scrub }: Forgetting): Promise<void> {
  if (!session.run) return;
  const whole = oneLine(entry.text, entry.text.length);
  const scrubPart = (part: string) =>
    part && whole.includes(part.replace(/…$/, "")) ? FORGOTTEN : scrub(part);
  await updateSession(system, session, ({ run }) => ({
    run: run && {
      ...run,
      title: scrubPart(run.title),
      ending: run.ending && { ...run.ending, reason: run.ending.reason && scrubPart(run.ending.reason) },
    },
  }));
}
