import type { Limit, ResetCause } from "@context-guardian/core/internal";
import * as z from "zod/mini";
import type { System } from "../runtime/system.ts";
import { type JsonFile, jsonFile } from "./files.ts";
import { sessionPath, systemOf } from "./folder.ts";
import { type RunTask, runTaskSchema } from "./run-task.ts";

/** The limit last used with one model. */
export interface KnownLimit extends Limit {
  window: number;
  /** A count that disproved an earlier prediction. */
  passed?: number;
}

/** What a session's agents have in common. */
export interface Session {
  version: 1;
  id: string;
  host: string;
  /** The worktree. */
  project: string;
  /** What the worktree shares with the others of its repository. It outlives the worktree. */
  repository?: string;
  /** Another worktree that the agent has moved into. */
  worktree?: string;
  /** Where the host was started. */
  cwd: string;
  transcript: string;
  /** The transcripts that rotations have left behind, on a host that starts a new file for each. */
  rotatedTranscripts?: string[];
  /** Each subagent's transcript, on hosts where its path cannot be worked out. */
  agentTranscripts?: Record<string, string>;
  /** How the path of each handoff file begins, on hosts whose model may write only in the project. */
  handoffStem?: string;
  /** The host's process. */
  pid?: number;
  ended?: { at: number; reason: string };
  /** Another session has taken its work over, so it is no longer offered. */
  resumed?: boolean;
  /** The sessions whose journals refer to this one's lines. It is kept for as long as they are. */
  continuedBy?: string[];
  /** `resume` has printed its prompt, so a session of another project may take it over. */
  isPrinted?: boolean;
  /** The reset by which it followed an earlier session. */
  continuedAfter?: ResetCause;
  muted?: boolean;
  /** Set from a fork until its parent's work has been carried over. */
  forkedAt?: number;
  /** The ids of the conversation's last messages just before /compact or /clear, where the host tells them. */
  lastMessages?: { at: number; ids: string[] };
  /** What a process of the host is asking the user, on a host that reports this only to its plugins. */
  dialog?: { pid: number; question: string };
  /** When the host's process started, to tell it from a later process with the same id. */
  processStart?: string;
  /** The main agent's model. */
  model?: string;
  limits: Record<string, KnownLimit>;
  /** What the statusline has learned from its payloads. `used` is kept only while the transcript has no count. */
  statusline?: { model: string; window: number; compactionWindow?: number; used?: number };
  /** The host's settings switch compaction off. They are too slow to read at each step. */
  neverCompacts?: boolean;
  /** The settings on the host's command line that bear on its limit. */
  hostFlags?: Record<string, string>;
  /** The workflow file that the main agent works on. */
  workflow?: string;
  /** Only on a session that `run` started. */
  run?: RunTask;
}

const [number, string] = [z.number(), z.string()];
const [maybeNumber, maybeString, maybeFlag] = [
  z.optional(number),
  z.optional(string),
  z.optional(z.boolean()),
];

const schema: z.ZodMiniType<Session> = z.object({
  version: z.literal(1),
  id: string,
  host: string,
  project: string,
  repository: maybeString,
  worktree: maybeString,
  cwd: string,
  transcript: string,
  rotatedTranscripts: z.optional(z.array(string)),
  agentTranscripts: z.optional(z.record(string, string)),
  handoffStem: maybeString,
  pid: maybeNumber,
  ended: z.optional(z.object({ at: number, reason: string })),
  resumed: maybeFlag,
  continuedBy: z.optional(z.array(string)),
  isPrinted: maybeFlag,
  continuedAfter: z.optional(z.enum(["compaction", "clear", "rotation"])),
  muted: maybeFlag,
  forkedAt: maybeNumber,
  lastMessages: z.optional(z.object({ at: number, ids: z.array(string) })),
  dialog: z.optional(z.object({ pid: number, question: string })),
  processStart: maybeString,
  model: maybeString,
  limits: z.record(
    string,
    z.object({
      tokens: number,
      atLimit: z.enum(["compacts", "compactsWhenRefused", "refuses"]),
      source: z.enum(["host", "config", "statusline", "learned", "predicted", "assumed", "revised"]),
      window: number,
      passed: maybeNumber,
    }),
  ),
  statusline: z.optional(
    z.object({
      model: string,
      window: number,
      compactionWindow: maybeNumber,
      used: maybeNumber,
    }),
  ),
  neverCompacts: maybeFlag,
  hostFlags: z.optional(z.record(string, string)),
  workflow: maybeString,
  run: z.optional(z.lazy(runTaskSchema)),
});

/** Whether a session started in this worktree, or has moved into it. */
export function worksIn(session: Session, project: string): boolean {
  return session.project === project || session.worktree === project;
}

export function sessionFile(system: System, id: string): JsonFile<Session> {
  return jsonFile(system, sessionPath(system, id, "session.json"), () => schema);
}

export async function readSession(system: System, id: string): Promise<Session | undefined> {
  return sessionFile(await systemOf(system, id), id).read();
}

/** Changes some fields of a stored session, and of the object that is passed in. */
export async function updateSession(
  system: System,
  session: Session,
  fields: Partial<Session> | ((current: Session) => Partial<Session>),
): Promise<void> {
  const updated = await sessionFile(await systemOf(system, session.id), session.id).change(
    (current = session) => ({
      ...current,
      ...(typeof fields === "function" ? fields(current) : fields),
    }),
  );
  Object.assign(session, updated);
}
