import * as z from "zod/mini";
import { join } from "../../../runtime/path.ts";
import type { System } from "../../../runtime/system.ts";
import type { AgentContext } from "../../../state/context.ts";
import { type JsonFile, jsonFile } from "../../../state/files.ts";
import { sessionPath } from "../../../state/folder.ts";

function schema() {
  const [number, string, boolean] = [z.number(), z.string(), z.boolean()];
  const facts = z.object({
    /** Entries in `git status`. */
    dirty: number,
    /** How many worktrees there are beside the main one. */
    worktrees: number,
    phase: z.nullable(z.object({ id: string, total: z.nullable(number), finished: boolean })),
    tests: z.nullable(z.object({ at: number, passed: boolean })),
    /** The type of each running subagent. */
    agents: z.array(string),
    todos: number,
    /** The latest responses' counts. */
    counts: z.array(number),
  });
  // When the refresh began, the milliseconds that it took, and the transcript's size as it began.
  return z.object({ version: z.literal(1), at: number, took: number, size: number, facts });
}

export type Cache = z.infer<ReturnType<typeof schema>>;
/** What takes too long to find out during a render. */
export type Facts = Cache["facts"];

/** How long the cache stays fresh: if the transcript has grown since, and if it has not. */
const MAX_AGE = { busy: 2000, idle: 30_000 };
/** The cache also stays fresh for this many times as long as its refresh took, which matters in a large repository. */
const PAUSE_FACTOR = 10;
/** A claim this old was left by a refresh that failed or was killed. */
const STALE_CLAIM = 60_000;

export function cacheFile(system: System, session: string): JsonFile<Cache> {
  return jsonFile(system, sessionPath(system, session, "statusline.json"), schema);
}

/** Exists while a refresh runs. */
export function claimPath(system: System, session: string): string {
  return sessionPath(system, session, "statusline.refreshing");
}

export async function transcriptSize({ system, session }: AgentContext): Promise<number> {
  return (await system.stat(session.transcript))?.size ?? 0;
}

/** Of all the renders that find the cache stale, one gets true, and must start the refresh. */
async function claimRefresh(context: AgentContext, cache: Cache | undefined): Promise<boolean> {
  const { system, session } = context;
  // A time in the future means that the clock was set back.
  const since = (at: number) => Math.abs(Date.now() - at);
  const maxAge = cache?.size === (await transcriptSize(context)) ? MAX_AGE.idle : MAX_AGE.busy;
  if (cache && since(cache.at) < Math.max(maxAge, cache.took * PAUSE_FACTOR)) return false;

  const claim = claimPath(system, session.id);
  const existing = await system.stat(claim);
  if (existing && since(existing.modifiedAt) < STALE_CLAIM) return false;
  if (existing) await system.remove(claim);
  return system.create(claim, "");
}

export async function refreshIfStale(context: AgentContext, cache: Cache | undefined): Promise<void> {
  if (!(await claimRefresh(context, cache))) return;
  const { startProgram } = await import("../../../runtime/node/programs.ts");
  const { system, session } = context;
  // It must be detached: the host waits for every process that holds our stdout, and kills our process group
  // when the next render is due.
  const options = { detached: true, stdio: "ignore", env: system.env } as const;
  startProgram(process.execPath, [join(import.meta.dirname, "statusline-refresh.cjs"), session.id], options)
    .on("error", system.log)
    .unref();
}
