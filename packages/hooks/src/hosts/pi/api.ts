// The part of pi's extension API that we use. Its own types come only with the whole program.

export type Content =
  string | Array<{ type: string; text?: string; id?: string; name?: string; arguments?: unknown }>;

export interface Message {
  role: string;
  timestamp: number;
  content?: Content;
  /** Our mark on a `user` message whose text is not what the user typed. */
  contextGuardian?: { typed: string };
  /** Of a `compactionSummary`. */
  summary?: string;
  /** Of a `custom` message. */
  customType?: string;
  display?: boolean;
  /** Of an `assistant` message. */
  model?: string;
  stopReason?: string;
  usage?: {
    input: number;
    output: number;
    cacheRead: number;
    cacheWrite: number;
    totalTokens?: number;
    cost?: { total: number };
  };
  /** Of a `toolResult`. */
  toolCallId?: string;
  isError?: boolean;
  errorMessage?: string;
  /** Of a `bashExecution`, which is a command that the user ran with `!`. */
  command?: string;
  output?: string;
  excludeFromContext?: boolean;
}

export interface PiContext {
  cwd: string;
  hasUI: boolean;
  model?: { provider: string; id: string; api: string; contextWindow: number };
  getContextUsage(): { contextWindow: number } | undefined;
  ui: {
    notify(message: string, level: "info" | "error"): void;
    setStatus(key: string, text: string | undefined): void;
    theme: { fg(colour: string, text: string): string };
  };
  sessionManager: {
    getSessionId(): string;
    getSessionFile(): string | undefined;
    getHeader(): { timestamp: string; parentSession?: string } | null;
    getEntries(): Array<{ type: string; timestamp: string }>;
    /** What the model is to be given, before any extension has edited it. */
    buildSessionProjection(): { messages: Message[] };
    getLeafId(): string | null;
  };
}

/** A point between two requests, at which entries can be added to the session. */
export interface Boundary {
  outcome: "completed" | "aborted" | "error";
  entries: object[];
  context: { contextMessages: Message[] };
}

interface Events {
  input: { text: string; source: "interactive" | "rpc" | "extension" };
  message_end: { message: Message };
  session_start: { reason: "startup" | "reload" | "new" | "resume" | "fork" };
  session_shutdown: { reason: string };
  session_before_compact: {
    reason: string;
    customInstructions?: string;
    /** From the session's start, whatever has been compacted since. */
    branchEntries: Array<{ id: string; message?: Message }>;
    preparation: { messagesToSummarize: Message[]; turnPrefixMessages: Message[]; tokensBefore: number };
  };
  session_compact: { compactionEntry: { timestamp: string; summary: string } };
  context_with_system: { messages: Message[] };
  turn_end: Boundary & { toolResults: Message[] };
  agent_before_settle: Boundary;
}

export interface Settings {
  compaction?: {
    enabled?: boolean;
    reserveTokens?: number;
    modelOverrides?: Record<string, { reserveTokens?: number }>;
  };
}

export interface Pi {
  /** Returns a function that removes the handler. */
  on<Name extends keyof Events>(
    name: Name,
    handler: (event: Events[Name], context: PiContext) => unknown,
  ): () => void;
  getSettings(): Settings;
  getActiveTools(): string[];
  sendMessage(message: Omit<Message, "role" | "timestamp">, options: { triggerTurn: boolean }): void;
  registerCommand(
    name: string,
    command: {
      description: string;
      handler(args: string, context: PiContext & { waitForIdle(): Promise<void> }): Promise<void>;
    },
  ): void;
  registerTool(tool: {
    name: string;
    label: string;
    description: string;
    parameters: object;
    execute(id: string, input: unknown): Promise<{ content: Content; details: object }>;
  }): void;
}
