/** A `message` reached the agent in the user's role, but the user did not type it. */
export type EntryKind =
  "prompt" | "message" | "pin" | "reply" | "command" | "plan" | "report" | "handoff" | "edit";

/**
 * Who wrote a `message`: another agent, such as a teammate; the host or a program around it; another plugin; or
 * the template that a command expands to.
 */
export type Sender = "peer" | "host" | "plugin" | "template";

/** `launcher` is the agent that gave a subagent its task. A command's `text` is always a tool's. */
export type Author = "user" | "launcher" | "agent" | "subagent" | "tool" | Sender;

/** One thing that was said or done, and has not been taken back or forgotten. Its texts are masked. */
export interface JournalEntry {
  /** The kind's letter and seven more characters. It never changes, also in a session that continues this one. */
  id: string;
  kind: EntryKind;
  author: Author;
  /** Which context it belongs to, from 1, counted across the sessions that this one continues. */
  context: number;
  /** Milliseconds since 1970, or 0 if the host gave no time. */
  at: number;
  /** For a command, its output. For an edit, the file's path. */
  text: string;
  /** The shell command or other tool call that gave a command's output. For a report, the subagent's task. */
  command?: string;
  /** Set if the command was no shell command. */
  tool?: string;
  failed?: boolean;
  /** The user or the host did not let the call run. */
  refused?: boolean;
  exitCode?: number;
  /** How a prompt was given if it was not simply typed, or `shell` for a command that the user ran. */
  via?: "goal" | "dialog" | "shell";
  /** Where a prompt's images and mentioned files can be found. */
  attachments?: string[];
  /** A prompt from before a /clear that changed the subject. */
  cleared?: boolean;
}
