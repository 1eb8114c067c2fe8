import { digestOf, findFlaw, type HandoffFile, isDue, resetsIn } from "@context-guardian/core/internal";
import * as z from "zod/mini";
import { basename, resolve } from "../../runtime/path.ts";
import { expandHome, reallyInside } from "../../runtime/project.ts";
import type { AgentContext } from "../context.ts";
import { jsonFile } from "../files.ts";
import { agentPath, statePath } from "../folder.ts";
import { readHandoffFile } from "./file.ts";
import { ownHandoffPath, samePath } from "./paths.ts";

/** What a step's tools are known to have done. */
export interface Writes {
  /** Files that a tool was asked to write, whether or not it did. */
  attempted: string[];
  /** Files that an earlier step failed to write. */
  failed?: string[];
  /** Shell commands, which may write anything. */
  commands: string[];
}

export interface SharedHandoff {
  /** Absent once a write to it has been denied. */
  path?: string;
  handoffFile?: HandoffFile;
}

const watchSchema = () =>
  z.object({ version: z.literal(1), resets: z.number(), digest: z.string(), denied: z.boolean() });
const claimSchema = () => z.object({ version: z.literal(1), digest: z.string(), by: z.string() });

/** The configured `handoff.path`, unless a repository's config would lead it out of the project. */
export async function sharedHandoffPath({
  system,
  session,
  policy,
}: Pick<AgentContext, "system" | "session" | "policy">): Promise<string | undefined> {
  if (!policy.handoff.path) return undefined;
  const path = resolve(session.project, expandHome(policy.handoff.path, system.home));
  const isTrusted = !policy.fromProject.includes("handoff.path");
  return isTrusted || (await reallyInside(system, session.project, path)) ? path : undefined;
}

function watchFile(context: AgentContext) {
  return jsonFile(context.system, agentPath(context, "shared-handoff.json"), watchSchema);
}

/** The file that a reminder would name now. It changes nothing. */
export async function handoffPathFor(context: AgentContext): Promise<string> {
  const watch = await watchFile(context).read();
  const isDenied = watch?.denied && watch.resets === resetsIn(context.snapshot);
  return (!context.agent && !isDenied && (await sharedHandoffPath(context))) || ownHandoffPath(context);
}

/**
 * Watches a handoff file that other contexts may write too. It is reported only when its content has changed
 * since this context last looked, and no other context has claimed that content.
 */
export async function watchSharedFile(context: AgentContext, writes?: Writes): Promise<SharedHandoff> {
  const { system, session, key, snapshot } = context;
  const path = await sharedHandoffPath(context);
  if (!path) return {};

  const handoffFile = await readHandoffFile(system, path);
  const digest = handoffFile ? digestOf(handoffFile.text) : "";
  const names = (files: string[] = []) => files.some((file) => samePath(resolve(session.cwd, file), path));
  const wrote =
    names(writes?.attempted) || !!writes?.commands.some((command) => command.includes(basename(path)));

  const resets = resetsIn(snapshot);
  let changed = false;
  const watch = await watchFile(context).change((stored) => {
    const known = stored?.resets === resets ? stored : undefined;
    changed = !!known && known.digest !== digest;
    const refused = names(writes?.failed) || (!!known && !changed && names(writes?.attempted));
    return { version: 1 as const, resets, digest, denied: !changed && (refused || !!known?.denied) };
  });
  const named = context.agent || watch.denied || handoffFile?.flaw ? undefined : path;
  if (!handoffFile || !changed || !(wrote || isDue(snapshot.state))) return { path: named };

  const claims = jsonFile(system, statePath(system, "claims", `${digestOf(path)}.json`), claimSchema);
  const claim = await claims.change((current) =>
    current?.digest === digest && !names(writes?.attempted)
      ? current
      : { version: 1 as const, digest, by: key },
  );
  const isOurs = claim.by === key && !context.agent;
  return {
    path: named,
    handoffFile: isOurs && (wrote || !findFlaw(handoffFile.text)) ? handoffFile : undefined,
  };
}
