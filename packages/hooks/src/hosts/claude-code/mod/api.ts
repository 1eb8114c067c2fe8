// The part of Claude Code's mod API that we use, as of 2.1.358. The host checks a mod's source: whatever takes
// `$` must be a top-level function, each call on it is written out whole, and a variable's name is a literal.

export interface Breakdown {
  model: string;
  /** Includes the results that the last count leaves out. */
  totalTokens: number;
  /** Absent when auto-compaction is off. */
  autoCompactThreshold?: number;
  autocompactSource: string;
}

export interface Agent {
  id: string;
  status: string;
  /** Its latest request's input and all of its output. */
  tokenCount: number;
  usage?: Array<{ output_tokens: number }>;
}

export interface Engine {
  plugin: { root: string };
  env: {
    get(name: string): Promise<string | undefined>;
    set(name: string, value: string | undefined): Promise<unknown>;
  };
  fs: {
    stat(
      path: string,
      options?: { resolve: boolean },
    ): Promise<{ kind: string; size: number; mtimeMs: number; isLink: boolean; realPath?: string }>;
    read(path: string): Promise<string>;
    list(path: string): Promise<Array<{ name: string }>>;
    write(path: string, text: string, options?: { ifVersion: number }): Promise<{ isSet: boolean }>;
    rename(from: string, to: string): Promise<void>;
    remove(path: string): Promise<void>;
  };
  process: {
    run(
      argv: string[],
      options: { timeoutMs: number; stdin?: string },
    ): Promise<{ exitCode: number; stdout: string; stderr: string }>;
  };
  clock: {
    sleep(milliseconds: number): Promise<void>;
    every(milliseconds: number, tick: () => unknown): Timer;
  };
  session: {
    id(): Promise<string>;
    model(): Promise<string>;
    messages(options: { last: number; agentId?: string }): Promise<Message[] | { deny: string }>;
    /** As the model gets them, with the hooks' context. It goes back to a prompt, so there may be more than `last`. */
    messages(options: {
      last: number;
      as: "api";
      agentId?: string;
    }): Promise<Array<{ role: string; content: Array<{ type: string; id?: string }> }>>;
    version(): Promise<{ version: string }>;
    usage(options?: { breakdown: "summary" }): Promise<{
      context: { tokens?: number; window: number; breakdown?: Breakdown };
    }>;
  };
  agent: { list(): Promise<Agent[]> };
  command: { run(input: { command: string }): Promise<unknown> };
  prompt: { submit(input: { text: string }): Promise<unknown> };
  ui: { status(text: string | undefined): void; log(text: string): void };
}

export interface Timer {
  cancel(): void;
}

export interface ClassicResult {
  additionalContext?: string[];
  block?: string;
}

export interface Message {
  role: string;
  text: string;
  toolUses: Array<{ tool_use_id: string }>;
  uuid?: string;
}

export interface Compaction {
  trigger: "manual" | "auto" | "plugin" | "precompute";
  agentId?: string;
  instructions?: string;
  messages: Message[];
}

/** The conversation afterwards, or why it stays as it is. */
export interface Compacted {
  messages?: Message[];
  skip?: string;
}

export interface Turn {
  agentId?: string;
}

export interface TurnEnd extends Turn {
  answer: string;
  reason: "answer" | "aborted" | "refusal" | "error";
}

export type Next<Event, Result> = (event: Event) => Promise<Result>;

export type On = <Event, Result>(
  name: string,
  handler: ($: Engine, event: Event, next: Next<Event, Result>) => Promise<Result>,
) => void;
