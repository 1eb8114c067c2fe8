import { scrubJson } from "@context-guardian/core/internal";
import * as z from "zod/mini";
import type { System } from "../runtime/system.ts";
import { type JsonFile, jsonFile } from "./files.ts";
import { sessionPath, systemOf } from "./folder.ts";
import { runTaskSchema } from "./run-task.ts";

const [number, string] = [z.number(), z.string()];
const [maybeNumber, maybeString, maybeFlag] = [
  z.optional(number),
  z.optional(string),
  z.optional(z.boolean()),
];

/** The limit last used with one model. */
const knownLimitSchema = z.object({
  tokens: number,
  atLimit: z.enum(["compacts", "compactsWhenRefused", "refuses"]),
  source: z.enum(["host", "config", "statusline", "learned", "predicted", "assumed", "revised"]),
  window: number,
  /** A count that disproved an earlier prediction. */
  passed: maybeNumber,
});

const shape = {
  version: z.literal(1),
  id: string,
  host: string,
  /** The worktree. */
  project: string,
  /** What the worktree shares with the others of its repository. It outlives the worktree. */
  repository: maybeString,
  /** Another worktree that the agent has moved into. */
  worktree: maybeString,
  /** Where the host was started. */
  cwd: string,
  transcript: string,
  /** The transcripts that rotations have left behind, on a host that starts a new file for each. */
  rotatedTranscripts: z.optional(z.array(string)),
  /** Each subagent's transcript, on hosts where its path cannot be worked out. */
  agentTranscripts: z.optional(z.record(string, string)),
  /** How the path of each handoff file begins, on hosts whose model may write only in the project. */
  handoffStem: maybeString,
  /** The host's process. */
  pid: maybeNumber,
  ended: z.optional(z.object({ at: number, reason: string })),
  /** Another session has taken its work over, so it is no longer offered. */
  resumed: maybeFlag,
  /** The sessions whose journals refer to this one's lines. It is kept for as long as they are. */
  continuedBy: z.optional(z.array(string)),
  /** `resume` has printed its prompt, so a session of another project may take it over. */
  isPrinted: maybeFlag,
  /** The reset by which it followed an earlier session. */
  continuedAfter: z.optional(z.enum(["compaction", "instant", "clear", "rotation"])),
  muted: maybeFlag,
  /** Set from a fork until its parent's work has been carried over. */
  forkedAt: maybeNumber,
  /** When the host's process started, to tell it from a later process with the same id. */
  processStart: maybeString,
  /** The main agent's model. */
  model: maybeString,
  limits: z.record(string, knownLimitSchema),
  /** The workflow file that the main agent works on. */
  workflow: maybeString,
  /** Only on a session that `run` started. */
  run: z.optional(z.lazy(runTaskSchema)),
  /** What `run` called the session before the host had given it an id. */
  runAlias: z.optional(z.string()),
};

/** A host may keep fields of its own beside these: see `hostFields`. */
const schema = z.looseObject(shape);

export type KnownLimit = z.infer<typeof knownLimitSchema>;
/** What a session's agents have in common. */
export type Session = z.infer<z.ZodMiniObject<typeof shape>>;

/** The `host` of a task that came from a file, and the reason for its end. */
export const IMPORTED = "imported";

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

/** Changes what a person or a model may have written: `run`'s title and reason, and a host's own fields. */
export function withTextsChanged(session: Session, change: (text: string) => string): Session {
  const changed = <Part>(part: Part): Part => JSON.parse(scrubJson(JSON.stringify(part), change));
  const own = Object.fromEntries(Object.entries(session).filter(([name]) => !(name in shape)));
  const { run } = session;
  const ending = run?.ending && { ...run.ending, reason: changed(run.ending.reason) };
  return { ...session, ...changed(own), run: run && { ...run, title: change(run.title), ending } };
}

export interface HostFields<Fields> {
  of(session: Session): Partial<Fields>;
  update(system: System, session: Session, fields: Partial<Fields>): Promise<void>;
}

/** The fields of a session that only one host uses, and so only that host knows. */
export function hostFields<Fields extends object>(own: z.ZodMiniType<Fields>): HostFields<Fields> {
  return { of: (session) => own.safeParse(session).data ?? {}, update: updateSession };
}

/** Whether it ended in a way that people choose when they mean to go on with the work. */
export function endedToGoOn({ ended }: Pick<Session, "ended">): boolean {
  return ended?.reason === "clear" || ended?.reason === IMPORTED;
}
