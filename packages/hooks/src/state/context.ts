import type { Activity, Call, Policy, Snapshot, Store } from "@context-guardian/core/internal";
import type { System } from "../runtime/system.ts";
import type { Headless } from "./headless.ts";
import type { Measurement } from "./measurement.ts";
import type { Session } from "./session.ts";
import type { TranscriptFormat } from "./transcript-format.ts";

/** One agent of a session, with all that is needed to guard it. */
export interface AgentContext {
  system: System;
  host: Host;
  store: Store;
  session: Session;
  /** A subagent's id. Undefined for the main agent. */
  agent: string | undefined;
  /** Its key in the store, and its folder. */
  key: string;
  dir: string;
  policy: Policy;
  /** Config mistakes. A hook goes on without those keys; a command names them. */
  mistakes: string[];
  /** Add to these while an event is handled. The user is told of each topic once in a session. */
  warnings: Warning[];
  /** As of the last load or step. */
  snapshot: Snapshot;
}

/** Something that keeps the guardian from doing its job. */
export interface Warning {
  topic: string;
  /** What is wrong and how to mend it, in full sentences. */
  text: string;
  /** Another topic that explains this one. If the user has been told of that, this is left out. */
  coveredBy?: string;
}

/** What is needed of a host outside an event, as in a CLI command. `pipeline/host.ts` adds the events. */
export interface Host {
  name: string;
  abilities: Abilities;
  /** What is set for the commands that its agent runs: the session's id, and any other signs of the agent's shell. */
  variables: { session?: string; agentShell: string[] };
  /** How full the context is now. Writes nothing. */
  measure(context: AgentContext): Promise<Measurement>;
  /**
   * Passes to `visit`, in order, what has happened in the conversation since `cursor` (undefined is its start).
   * Returns the cursor to go on from, which means something only to this host.
   */
  activitiesSince(
    context: AgentContext,
    cursor: string | undefined,
    visit: (activity: Activity) => void,
  ): Promise<string | undefined>;
  /** What the host is asking the user at this moment, such as a permission. Writes nothing. */
  openDialog?(context: AgentContext, openCalls: Call[]): Promise<string | undefined>;
  /** For a host that gets the recall tool from our MCP server: the tool as it is offered, and who is calling it. */
  mcp?: {
    tool: { name: string; description: string; inputSchema: { type: "object" } };
    findCaller(system: System, host: Host, call: McpCall): Promise<AgentContext | undefined>;
  };
  /** Those of its own fields of a session that hold for the session that follows a /clear. */
  fieldsAfterClear?(earlier: Session): object;
  /** For a host that keeps each conversation in a file of JSON lines, which `--transcript` can then read. */
  transcript?: TranscriptFiles;
  /** For a host that `run` can drive. */
  headless?: Headless;
  past?: PastSessions;
}

/** How to find the sessions that a host has stored itself, such as those from before we were installed. */
export interface PastSessions {
  /** The files that hold them, for all projects. */
  files(system: System): string[];
  /** The main agents' sessions in one of those. The answer is kept until the file changes. */
  sessionsIn(file: string, system: System): Promise<PastSession[]>;
}

export interface PastSession {
  id: string;
  /** Where the host was started. */
  cwd: string;
  /** As a session's `transcript`, for `activitiesSince`. */
  transcript: string;
  /** When it last changed. Default: when its file did. */
  activeAt?: number;
}

export interface McpCall {
  name: string;
  arguments?: unknown;
  _meta?: unknown;
}

export interface Abilities {
  /** The most characters that one answer can put before the model. */
  room: number;
  /** How much of its room a text takes, if that is not its length. */
  costOf?(text: string): number;
  /** Where the model can write a handoff without being asked for permission. */
  writesTo: "stateFolder" | "project";
  /**
   * How a fresh context is started. `atTurnEnd` and `atStep`: by the answer to that event, in the same session.
   * `external`: not by an answer, though something else may do it, as `run` does.
   */
  rotates: "atTurnEnd" | "atStep" | "external";
  /**
   * How a compaction can go without a summary. `whenAsked`: the host takes an answer in its summariser's place.
   * `beforeLimit`: it does not, but lets us drop messages before it would compact.
   */
  skipsSummary?: "whenAsked" | "beforeLimit";
  /** Whether the answer to a session's start reaches the model. If not, earlier work comes with the first prompt. */
  addsContextAtStart: boolean;
  /** How the model searches the journal. Default "the recall tool". */
  recall?: string;
  /** How the user loads earlier work: with our skill, or by a command that opens a session with a first prompt. */
  resumeSkill?: string;
  launcher?: string;
  /** Where the user can tell the host itself the size of a model's window. */
  windowSetting?: string;
}

export interface TranscriptFiles {
  /** Whether a row could come only from this host's transcripts. */
  recognises(row: unknown): boolean;
  format(subagent: boolean): TranscriptFormat;
  pathOf(context: AgentContext): string;
}
