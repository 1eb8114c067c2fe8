export interface Todo {
  id: string;
  text: string;
  status: "pending" | "in_progress" | "completed";
}

/**
 * Who wrote a `message`: another agent, such as a teammate; the host or a program around it; another plugin; or
 * the template that a command expands to.
 */
export type Sender = "peer" | "host" | "plugin" | "template";

/** What a tool call does, whatever its host calls the tool. */
export interface Call {
  tool: string;
  /** A shell command. */
  command?: string;
  /** For a tool that is no shell, edit or read: its arguments in a line, such as a search pattern or a URL. */
  input?: string;
  /** The tool waits for the user to answer the question in `input`. */
  asksUser?: boolean;
  edits?: string[];
  reads?: string[];
  agent?: { type: string; description: string };
}

/**
 * What happened in a conversation. Each host turns its transcript into these, in order, and hides nothing that
 * was taken back later: the journal works that out, across any number of reads.
 *
 * An `id` is the host's own name for a message or call. It must be the same whenever the host writes that
 * message again, as in a fork, and differ between messages. Without one, the time and text stand in for it.
 */
export type Activity = { at: number } & (FromUser | FromAgent | FromTool | FromHost);

type FromUser =
  /**
   * What the user typed, answered in a dialog, or gave to a command such as /plan. `attachments` says where
   * each pasted image or mentioned file can be found. `dialog` marks an answer that quotes its own question.
   */
  | { type: "prompt"; id?: string; text: string; attachments?: string[]; dialog?: boolean }
  /** For a host that names an image or file in a row of its own: one more attachment of the prompt just before. */
  | { type: "attachment"; path: string }
  /** The user set a goal, which replaces any earlier one. Null clears it. */
  | { type: "goal"; id?: string; text: string | null }
  /** A shell command that the user ran, as with `!ls`. It and its output are data, not a request. */
  | { type: "shell"; id?: string; command: string; output: string }
  /** The user stopped the agent in the middle of a turn. */
  | { type: "interrupt" };

type FromAgent =
  /**
   * One response may be reported several times, under one id. `used` is zero if it has no count.
   * `cost` is in US dollars, and must be given only once.
   */
  | {
      type: "response";
      id: string;
      used: number;
      output: number;
      model: string;
      version?: string;
      cost?: number;
    }
  /** What the agent said, without its thinking. Of several with one id, the first is kept. */
  | { type: "reply"; id?: string; text: string }
  | { type: "call"; id: string; tokens: number; call: Call }
  /** A plan that the user approved. */
  | { type: "plan"; id?: string; text: string }
  | { type: "todos"; todos: Todo[] }
  | { type: "todo"; id: string; text?: string; status?: Todo["status"] | "deleted" };

type FromTool =
  /**
   * `error` is the output of a call that failed or was `refused`, and `output` that of any other. A subagent's
   * output is its report. A `background` call runs on, and its end may name it by `taskId`.
   */
  | {
      type: "result";
      id: string;
      tokens: number;
      output?: string;
      error?: string;
      exitCode?: number;
      refused?: boolean;
      background?: boolean;
      taskId?: string;
    }
  /** A background subagent ended. `id` is that of its call, or its `taskId`. */
  | { type: "agentEnded"; id: string; report?: string };

type FromHost =
  /** Text in the user's role that the user did not type. It may share its `id` with the prompt that it came with. */
  | { type: "message"; id?: string; author: Sender; text: string }
  /**
   * Comes before the activities of a message that the user can rewind to. A turn with the same `parent` as an
   * earlier one takes that turn back, with all that followed it. For a first message, give the session's id.
   */
  | { type: "turn"; id: string; parent?: string }
  /**
   * Takes back part of the conversation. Give one of:
   * - `to`: a turn, prompt, reply or call. It goes, with all that followed it.
   * - `after`: a prompt, reply or call. The conversation goes on from it, even if it had been taken back.
   * - `turns`: how many of the latest turns go. Beside `to`, it is used if that id is unknown.
   *
   * Hosts do not say whether they also restored the files, so the journal looks at the files.
   */
  | { type: "rewind"; to?: string; after?: string; turns?: number }
  /**
   * `summariser` is the id of a response that wrote the summary, and so was no step of the agent. `took` is in
   * milliseconds.
   */
  | { type: "compaction"; automatic: boolean; tokens: number | null; summariser?: string; took?: number }
  /** The agent now works in another folder, such as a worktree. Null is where the session started. */
  | { type: "moved"; cwd: string | null }
  /** The host has listed the agent's tools. */
  | { type: "toolsListed"; canWrite: boolean }
  /** A request to the model failed, as at a usage limit. */
  | { type: "apiError"; text: string }
  /** The host was started again, so the subagents that ran in the background are gone. */
  | { type: "restarted" }
  /** One of our own messages, as the agent received it. */
  | { type: "note"; text: string }
  /** Part of the transcript is in a format that we do not understand. `what` names it for the user. */
  | { type: "unreadable"; what: string };
