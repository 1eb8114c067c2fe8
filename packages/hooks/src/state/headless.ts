/** How to run a host with nobody at the keyboard. It is all that `run` knows of a host. */
export interface Headless {
  /** The host's name in a sentence. */
  title: string;
  /** The program, on the PATH. */
  command: string;
  /** Whether it says what a turn cost, and can stop at a budget. */
  reportsCost: boolean;
  /** Its flags that `run` cannot work with, by the reason. */
  refusedFlags: Record<string, string[]>;
  /** Where the user gives it more permissions, as a sentence. */
  permissionsHint: string;
  /** What may keep it from running our hooks, as a sentence. */
  hooksHint: string;
  /**
   * Prepares a session, and starts nothing.
   * @param given The user's arguments for the host. They alone decide what the agent may do.
   * @param pluginDir Our plugin, for a host that can load one that is not installed.
   */
  newSession(given: string[], pluginDir: string): HeadlessSession;
}

/** Each turn of a session is one process, which reads its prompt from stdin and prints lines of JSON. */
export interface HeadlessSession {
  /** Undefined until the first turn has started, on a host that chooses the id itself. */
  id: string | undefined;
  /** The arguments for the next turn. `budget` is in US dollars. */
  args(budget: number | undefined): string[];
  /** What a line of the output means. */
  read(row: unknown): HostMessage[];
  /** For a host that leaves them out of its output: the calls that it has denied so far. */
  deniedCalls?(transcript: string): HostCall[];
}

export interface HostCall {
  id: string;
  tool: string;
  /** Its file, command or URL, or else all of its arguments. */
  input: string;
  editedFiles: string[];
}

export interface TurnResult {
  /** The agent's last message, or the error. */
  text: string;
  failure: "temporary" | "usageLimit" | "full" | "budget" | "other" | undefined;
  /** When the usage limit ends, if the host says. */
  limitedUntil?: number;
  /** What the turn added, in US dollars. */
  cost: number;
  denied: HostCall[];
  /** What the process stays alive for. When one of these ends, the agent gets another turn. */
  background: Array<{ description: string; isCommand: boolean }>;
}

export type HostMessage =
  | { type: "started"; session: string }
  /** One response may come in several parts, under one `id`. `used` is its input tokens, if the host says. */
  | { type: "response"; id: string; text: string; calls: HostCall[]; used?: number; subagent: boolean }
  | { type: "toolResults"; results: Array<{ id: string; failed: boolean }> }
  | { type: "denied"; id: string }
  | { type: "result"; result: TurnResult };
