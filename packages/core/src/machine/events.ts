/** How full a context is, and what its host can do about it. */
export interface Reading {
  /** The provider's count of the last request, cache included. Null when there is none. */
  used: number | null;
  /** That response's output, plus an estimate of everything since. */
  pending: number;
  /** The part of `pending` that this event brought. With no count, the machine adds these up. */
  added?: number;
  /** What an empty context holds on this host: where an estimate starts. */
  overhead?: number;
  /** The count at which the host compacts or refuses. */
  limit: number;
  /** The limit is only a guess, and the messages say so. Left out, it stays as it was. */
  limitAssumed?: boolean;
  /** Default `compacts`. */
  atLimit?: "compacts" | "compactsWhenRefused" | "refuses";
  /** Whether something will start a fresh context if the agent ends its turn. Default false. */
  canRotate?: boolean;
  /** Whether a host deals with a full context. If not, a loop that rotates after any step must do so at the limit. */
  hostCompacts?: boolean;
}

/** Why a handoff does not count. */
export type Flaw = "empty" | "placeholder" | "unchanged" | "old" | "notAFile" | "tooLarge";

/** A handoff as it stands now, whether or not it is new. */
export interface HandoffFile {
  text: string;
  modifiedAt: number;
  /** Absent for a handoff that was handed over as text. */
  path?: string;
  /** Set when the text could not be read. */
  flaw?: Flaw;
}

export type Report = "done" | "blocked";
export type ResetCause = "compaction" | "clear" | "rotation";

export interface Observation {
  /** Epoch milliseconds. The machine has no clock of its own. */
  at: number;
  reading?: Reading;
  handoff?: HandoffFile;
}

export type GuardianEvent =
  /** Tools ran. Events with one `id` belong to one model step, and get one reminder between them. */
  | (Observation & { type: "step"; id?: string })
  /** A turn begins. `typed` is false for notifications and for our own continuations. */
  | (Observation & { type: "prompt"; id?: string; typed: boolean })
  /** The agent wants to end its turn. A reminder in reply continues it. */
  | (Observation & { type: "stopping"; report?: Report })
  /** Takes note of a reading or a save at a moment when no request can be made. */
  | (Observation & { type: "look" })
  | {
      type: "turnEnded";
      report?: Report;
      interrupted?: boolean;
      /** A background agent still runs. */
      busy?: boolean;
      /** Nobody will type another prompt, so the work goes on only in a fresh context. */
      unattended?: boolean;
      /** The turn ended because the request was too long. */
      full?: boolean;
    }
  | { type: "reset"; at: number; cause: ResetCause }
  /** The user asked for a handoff. */
  | { type: "requested" }
  | { type: "skill"; name: string };

export type ReminderKind =
  "headsUp" | "due" | "update" | "emergency" | "again" | "lastCall" | "saved" | "carryOn";

/** What the machine wants done. It does none of it. */
export type Effect =
  | { type: "remind"; kind: ReminderKind; flaw?: Flaw }
  | { type: "keep"; text: string }
  | { type: "checkpoint" }
  | { type: "restore"; cause: ResetCause }
  | { type: "offer" }
  | { type: "rotate" }
  | { type: "halt"; why: "maxRotations" | "noProgress" }
  | { type: "cannotRotate" }
  | { type: "nudge"; unit: "prompts" | "minutes"; mark: number }
  | { type: "overBudget"; skill: string; budget: number }
  | { type: "skillEnded"; skill: string; tokens: number };
