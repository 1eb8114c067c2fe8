import { type HandoffFile, MAX_HANDOFF } from "@context-guardian/core/internal";
import type { System } from "../../runtime/system.ts";
import type { AgentContext } from "../context.ts";
import { agentPath } from "../folder.ts";
import { uniqueToken } from "../lock.ts";

/** A handoff file as it stands. A link is never followed: it could put any file into a prompt. */
export async function readHandoffFile(system: System, path: string): Promise<HandoffFile | undefined> {
  const file = await system.stat(path);
  if (!file) return undefined;
  const flaw = file.kind !== "file" ? "notAFile" : file.size > MAX_HANDOFF ? "tooLarge" : undefined;
  return { path, modifiedAt: file.modifiedAt, flaw, text: flaw ? "" : ((await system.read(path)) ?? "") };
}

/** How far the clock of the file system that holds the state is behind ours, as a network drive's may be. */
export async function clockLag(context: AgentContext): Promise<number> {
  const { system } = context;
  const probe = agentPath(context, `${uniqueToken(system)}.tmp`);
  await system.create(probe, "");
  const lag = Date.now() - ((await system.stat(probe))?.modifiedAt ?? Date.now());
  await system.remove(probe);
  return Math.max(0, lag);
}
