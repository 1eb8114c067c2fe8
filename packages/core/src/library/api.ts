import type { ResetCause } from "../machine/events.ts";
import type { State } from "../machine/snapshot.ts";
import type { Config } from "../policy/config.ts";
import type { RECALL_TOOL } from "../search/request.ts";
import type { Mask } from "../secrets/mask.ts";
import type { Store } from "../store.ts";

export interface GuardianOptions extends Pick<Config, "thresholds" | "reminders" | "record"> {
  /** The count at which the conversation must be reset. */
  limit: number;
  /**
   * Once a handoff is saved: `rotate` (the default) makes a reset due at once, `continue` only at the limit,
   * and `stop` asks the agent to finish.
   */
  afterHandoff?: Config["afterHandoff"];
  /** Default: in memory. */
  store?: Store;
  /** Called at each change of state. */
  onChange?: (change: Status & { id: string; from: State }) => void;
  /** The tool that reminders tell the agent to call. Default `save_handoff`. */
  tool?: string;
  /** The name under which you offer the search tool, which the text of a reset mentions. Default `recall`. */
  recallTool?: string;
  /** Applied to every text before it is stored. The default masks common keys and passwords. */
  mask?: Mask;
}

export interface Status {
  state: State;
  /** Counted and pending tokens together. */
  tokens: number;
  percent: number;
  /** True when `tokens` rests on no count from the provider. */
  estimated: boolean;
  resets: number;
  /** Time to start afresh: call `reset`, and replace the conversation with what it returns. */
  resetDue: boolean;
}

export interface Advice extends Status {
  /** Text to show the agent before it next answers. */
  message: string | undefined;
}

export interface Usage {
  /** The provider's count of the last request, cache included; null or undefined if it gave none. */
  used: number | null | undefined;
  /** Tokens since then: that response's output, tool results, prompts. See `estimateTokens`. */
  pending?: number;
  /** Reports with one id are one model step, and get one reminder between them. */
  stepId?: string;
  /** This conversation's limit, if it is not the guardian's. */
  limit?: number;
}

export interface ResetOptions {
  /** Default `rotation`. */
  cause?: Exclude<ResetCause, "clear" | "instant">;
  /** The most characters to return, from 2,500. Default: what the `record` option allows. */
  room?: number;
}

/** What the agent said or did. An event that is given twice with one `id` is kept once. */
export type ConversationEvent =
  | { type: "reply"; id?: string; text: string }
  | { type: "tool"; id?: string; tool: string; input: unknown; output: unknown; failed?: boolean };

/** Guards any number of conversations, each known by an id of the caller's choosing. */
export interface Guardian {
  /** The tool to offer the model. Pass its `handoff` argument to `save`. */
  tool: {
    name: string;
    description: string;
    inputSchema: { type: "object"; properties: { handoff: { type: "string" } }; required: ["handoff"] };
  };
  /** A second tool to offer the model. Pass all its arguments to `recall`. */
  recallTool: typeof RECALL_TOOL;
  /**
   * Keeps the user's words, to put them back after a reset. Takes the latest prompt, or all those of the
   * conversation in order; one that is already kept is not kept again. The latest prompt's words count anew
   * once `record` has been given a reply.
   */
  prompt(id: string, text: string | string[]): Promise<void>;
  /** Keeps the agent's replies and tool results, so that the record can say how each turn ended. */
  record(id: string, events: ConversationEvent[]): Promise<void>;
  /** Keeps a line of the user's that opens the record after every reset. Returns its entry's id. */
  pin(id: string, text: string): Promise<string>;
  /** Withdraws one entry, and removes its own text from the store. No other entry changes. False if there is none. */
  forgetEntry(id: string, entry: string): Promise<boolean>;
  /** Erases a value, such as a password, wherever the conversation has it, and keeps it out. Returns the ids of what held it. */
  forgetText(id: string, text: string): Promise<string[]>;
  /** Call after each model step that ran tools. */
  step(id: string, usage: Usage): Promise<Advice>;
  /** Takes a handoff. `message` says whether it counts, and makes a good tool result. */
  save(id: string, handoff: string): Promise<Advice & { message: string }>;
  /** Call when the conversation starts afresh. Returns the text to open it with. */
  reset(id: string, options?: ResetOptions): Promise<string>;
  /**
   * Searches the conversation's prompts, pins and handoffs, and what was given to `record`, across its resets.
   * `input` is the tool's arguments, or words to search for. Returns at most 6,000 characters for the model.
   */
  recall(id: string, input: unknown): Promise<string>;
  status(id: string): Promise<Status>;
  /** Drops all that is stored for a finished conversation. */
  forget(id: string): Promise<void>;
}
