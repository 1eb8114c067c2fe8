/** How full a context is, and what its host can do about it. */
export interface Reading {
  /** The provider's count of the last request, cache included. Null when there is none. */
  used: number | null;
  /** That response's output, plus an estimate of everything since. */
  pending: number;
  /** The part of `pending` that this event brought. With no count, the machine adds these up. */
  added?: number;
  /** The tokens of the host's system prompt and tools. An estimate starts from here. */
  overhead?: number;
  /** The count at which the host compacts or refuses. */
  limit: number;
  /** The limit is only a guess, and the messages say so. Left out, it stays as it was. */
  limitAssumed?: boolean;
  /** What the host does when the limit is reached. Default `compacts`. */
  atLimit?: "compacts" | "compactsWhenRefused" | "refuses";
  /** Whether something will start a fresh context if the agent ends its turn. Default false. */
  canRotate?: boolean;
  /** Whether a host deals with a full context. If not, a loop that rotates after any step must do so at the limit. */
  hostCompacts?: boolean;
  /** Nothing can answer in the place of this host's summariser, so an instant compaction must come before the limit. */
  alwaysSummarises?: boolean;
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

/** The status with which the agent ended its last message. */
export type Report = "done" | "blocked";
/** `instant` is a compaction with no summary. */
export type ResetCause = "compaction" | "instant" | "clear" | "rotation";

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
  /** The agent wants to end its turn. If it gets a reminder, the turn goes on. */
  | (Observation & { type: "stopping"; report?: Report })
  /** Records a reading or a saved handoff, at a moment when the agent cannot be asked for anything. */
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
  /** The host is about to compact, and would take an answer in its summariser's place. */
  | { type: "compacting"; hasInstructions?: boolean }
  | { type: "reset"; at: number; cause: ResetCause }
  /** The user asked for a handoff. */
  | { type: "requested" }
  /** A skill starts. */
  | { type: "skill"; name: string };

export type ReminderKind =
  "headsUp" | "due" | "update" | "emergency" | "again" | "lastCall" | "saved" | "carryOn";

/** What the machine wants done. It does none of it. */
export type Effect =
  | { type: "remind"; kind: ReminderKind; flaw?: Flaw }
  /** Store this text as the latest handoff. */
  | { type: "keep"; text: string }
  /** Bring the journal up to date with the conversation. */
  | { type: "checkpoint" }
  /** Put the handoff and the user's prompts into the new context. */
  | { type: "restore"; cause: ResetCause }
  /** Only say that earlier work can be resumed. */
  | { type: "offer" }
  /** Start a fresh context. */
  | { type: "rotate" }
  /** Compact now, with no summary: keep the latest step, and let the record stand for the rest. */
  | { type: "skipSummary" }
  /** A rotation was due, but must not happen. */
  | { type: "halt"; why: "maxRotations" | "noProgress" }
  | { type: "cannotRotate" }
  /** Suggest /compact, as the context has reached `mark` prompts or minutes. */
  | { type: "nudge"; unit: "prompts" | "minutes"; mark: number }
  | { type: "overBudget"; skill: string; budget: number }
  | { type: "skillEnded"; skill: string; tokens: number };
