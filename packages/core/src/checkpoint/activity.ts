export interface Todo {
  id: string;
  text: string;
  status: "pending" | "in_progress" | "completed";
}

/** What a tool call means to a checkpoint, whatever its host calls the tool. */
export interface Call {
  tool: string;
  command?: string;
  edits?: string[];
  reads?: string[];
  agent?: { type: string; description: string };
}

/** What happened in a conversation. Each host turns its transcript's rows into these. */
export type Activity = { at: number } & (
  | { type: "prompt"; text: string }
  /** One response may be reported several times, under one id. `used` is zero if it has no count. */
  | { type: "response"; id: string; used: number; output: number; model: string; version?: string }
  | { type: "call"; id: string; tokens: number; call: Call }
  /** `error` is the output of a call that failed or was `refused`. A `background` agent runs on. */
  | { type: "result"; id: string; tokens: number; error?: string; refused?: boolean; background?: boolean }
  | { type: "agentEnded"; id: string }
  | { type: "todos"; todos: Todo[] }
  | { type: "todo"; id: string; text?: string; status?: Todo["status"] | "deleted" }
  /** `summariser` is the id of a response that wrote the summary, and so was no step of the agent. */
  | { type: "compaction"; automatic: boolean; tokens: number | null; summariser?: string }
  /** One of our own messages, as the agent received it. */
  | { type: "note"; text: string }
);
