// The part of opencode's plugin API that we use. Its own types come in a package that needs Bun's.

export interface Part {
  type: string;
  text?: string;
  /** Text that the user did not type. */
  synthetic?: boolean;
  /** Text that is shown to the user, and not sent to the model. */
  ignored?: boolean;
  /** Our mark on the text of a command's template. */
  metadata?: { contextGuardian?: { typed: string } };
  /** Of a `compaction` part. */
  auto?: boolean;
  overflow?: boolean;
  /** Of a `file` part. */
  filename?: string;
  source?: { path?: string };
  /** Of a `tool` part. */
  tool?: string;
  callID?: string;
  state?: ToolState;
}

export interface ToolState {
  status: string;
  input?: unknown;
  output?: string;
  error?: string;
  metadata?: {
    exit?: number | null;
    answers?: string[][];
    files?: Array<{ filePath?: string }>;
    /** The user stopped the tool, and the model gets its `output` so far. */
    interrupted?: boolean;
    output?: string;
  };
}

export interface Message {
  info: {
    id: string;
    sessionID: string;
    role: "user" | "assistant";
    time: { created: number; completed?: number };
    agent?: string;
    model?: { providerID: string; modelID: string };
    modelID?: string;
    /** True on the summariser's reply. A user's message has an object here. */
    summary?: unknown;
    error?: { name: string; data?: { message?: string } };
    /** In US dollars. */
    cost?: number;
    tokens?: { total?: number; input: number; output: number; cache: { read: number; write: number } };
  };
  parts: Part[];
}

export interface SessionInfo {
  id: string;
  parentID?: string;
  agent?: string;
  time: { created: number };
  /** Set from an undo until the next prompt, which deletes this message and all later ones. */
  revert?: { messageID: string };
  metadata?: Record<string, unknown>;
  permission?: Rule[];
}

export interface Rule {
  permission: string;
  pattern: string;
  action: "allow" | "ask" | "deny";
}

export interface ModelSizes {
  context: number;
  input?: number;
  output: number;
}

export interface Config {
  compaction?: { auto?: boolean; reserved?: number };
  command?: Record<string, { description: string; template: string }>;
}

type Call<Options, Data> = (options: Options) => Promise<{ data?: Data; error?: unknown }>;
type OfSession = { path: { id: string } };

export interface Client {
  app: { agents: Call<void, Array<{ name: string; permission: Rule[] }>> };
  config: {
    providers: Call<
      void,
      { providers: Array<{ id: string; models: Record<string, { limit: ModelSizes }> }> }
    >;
  };
  session: {
    get: Call<OfSession, SessionInfo>;
    update: Call<OfSession & { body: Partial<SessionInfo> }, unknown>;
    messages: Call<OfSession & { query: { limit?: number } }, Message[]>;
    promptAsync: Call<
      OfSession & { body: Pick<Message["info"], "agent" | "model"> & { parts: Part[] } },
      unknown
    >;
  };
  postSessionIdPermissionsPermissionId: Call<
    { path: { id: string; permissionID: string }; body: { response: "once" } },
    unknown
  >;
  tui: { showToast: Call<{ body: { message: string; variant: string; duration: number } }, unknown> };
}

/** The client reports a failure in its result, and does not throw. */
export async function dataOf<Data>(call: Promise<{ data?: Data; error?: unknown }>): Promise<Data> {
  const { data, error } = await call;
  if (data === undefined) throw new Error(`opencode answered: ${JSON.stringify(error)}`);
  return data;
}
