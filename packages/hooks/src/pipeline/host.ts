import type { Call, Messages, Standing } from "@context-guardian/core/internal";
import type { System } from "../runtime/system.ts";
import type { AgentContext, Host } from "../state/context.ts";
import type { Measurement } from "../state/measurement.ts";
import type { Address } from "../state/open-context.ts";
import type { Session } from "../state/session.ts";

/** A host's events, in a form that is the same for every host. */
export type HostEvent =
  | TurnEvent
  | { type: "sessionStarted"; source: StartSource; model?: string; cwd?: string }
  | { type: "sessionEnded"; reason?: string }
  /** The host is about to summarise the conversation. */
  | { type: "compacting"; automatic: boolean }
  /** The same, from a host that would take `inPlaceOfSummary` for an answer. */
  | { type: "compactionProposed"; automatic: boolean; hasInstructions: boolean }
  /** A rewind has taken the record out of a context that has no summary. */
  | { type: "recordLost" }
  /** With `at`, a compaction that has been reported before, or is older than this context, gets its record again. */
  | { type: "compacted"; at?: number }
  | { type: "toolStarting"; call: Call }
  /** The host would ask the user before it runs this call. */
  | { type: "permissionNeeded"; call: Call }
  | SkillEvent
  /** A subagent has been launched to go on with its parent's work. */
  | { type: "continuationStarted" }
  | { type: "subagentEnded"; agentType?: string; report?: string };

/** The events at which the context is measured, and a reminder may be given. */
export type TurnEvent = TurnEventKind & {
  /** The host tells the agent to change no files, though it lets the handoff's write through. */
  inPlanMode?: boolean;
};

type TurnEventKind =
  /** `typed` is false for notifications and for our own prompts. */
  | { type: "prompt"; text: string; typed: boolean }
  /** Tools have run. A host may report each tool of a step on its own. */
  | { type: "step"; calls: Call[] }
  /** The agent wants to end its turn, with this message. */
  | { type: "stopping"; message: string };

export interface SkillEvent {
  type: "skillStarting";
  name: string;
  args: string;
  /** A skill of this plugin. Its `name` has no prefix. */
  ours: boolean;
  /** False if the model called it. */
  byUser: boolean;
  /** The id of that call. */
  callId?: string;
}

export type StartSource = "startup" | "resume" | "clear" | "fork";

/** A source that we do not know is taken for a resume, to which no earlier work is added. */
export function startSourceOf(source: string | undefined): StartSource {
  return source === "startup" || source === "clear" || source === "fork" ? source : "resume";
}

export interface Parsed<Payload> {
  address: Address;
  event: HostEvent;
  /** The host's own form of the event, which its `measure` and `answer` get back. */
  payload: Payload;
  /** The most characters that this answer can hold, where that differs from the host's usual `room`. */
  room?: number;
}

/** What the pipeline wants done. The host's `answer` puts it in the host's own form. */
export interface Outcome extends Messages {
  /** `toAgent` is a request that must keep the turn from ending. */
  holdsTurn?: boolean;
  /** Drop the conversation, and go on with this text as its only prompt. */
  freshContext?: string;
  toSummariser?: string;
  /** Drop all but the latest step, and give these texts instead: the record, and the instructions that still apply. */
  inPlaceOfSummary?: string[];
  /** Let the call run without asking the user. */
  approved?: boolean;
}

/** For a host that may later cut a record out of the tool result that it came in. */
export interface RecordWatch {
  /** A record is being given with this step's results. */
  start(context: AgentContext): Promise<void>;
  /** Whether the host has cut it since. True only once for each record. */
  takeLoss(context: AgentContext): Promise<boolean>;
}

/** A host whose events go through the pipeline. */
export interface EventHost<Payload> extends Host {
  /** With a payload, this also counts what the event brings and the transcript does not hold yet. */
  measure(context: AgentContext, payload?: Payload): Promise<Measurement>;

  // The rest are for hosts that have such things.

  recordWatch?: RecordWatch;
  /** Whether the record after the last compaction was written before the host told of a rewind. */
  recordMissedRewind?(context: AgentContext): boolean;
  /** The skills and rules that are in force in this context, latest first, for a compaction with no summary. */
  findStanding?(context: AgentContext): Promise<Standing[]>;
  /** Why the host has just summarised without asking us. Undefined if it asked. */
  whySummarised?(context: AgentContext): string | undefined;
  /** Notes what can be learned of the host only as a session starts. */
  prepareSession?(context: AgentContext, source: StartSource): Promise<void>;
  /** Which of the candidates, latest first, /clear has just left. Default: the previous one of the same process. */
  findClearedSession?(context: AgentContext, candidates: Session[]): Promise<Session | undefined>;
  /** The session that this one was forked from. `unknownYet` has it asked again at a later event. */
  findForkParent?(context: AgentContext): Promise<Session | "unknownYet" | undefined>;
  /** Whether a fork was made straight after a compaction, before its parent had been given the record. */
  forkLacksRecord?(context: AgentContext): boolean;
  /** Runs one of our own skills, and returns the text for the model. */
  runSkill?(context: AgentContext, skill: SkillEvent): Promise<string | undefined>;
  /** Whether the agent is known to have no way to write a file. Asked only once a handoff is due. */
  cannotWrite?(context: AgentContext): boolean | Promise<boolean>;
  /** A sentence to add to the emergency message. */
  emergencyRemark?(system: System): Promise<string | undefined>;
}

/** A host that runs us as a command. It gives each event as JSON, and reads our answer. */
export interface HookHost<Payload, Answer = unknown> extends EventHost<Payload> {
  /** Undefined for an event that needs no answer. Throws if the input is not this host's. */
  parse(system: System, input: unknown): Parsed<Payload> | undefined;
  answer(outcome: Outcome, payload: Payload): Answer;
}
