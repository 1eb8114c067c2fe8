import * as z from "zod/mini";
import { parseStored } from "../stored.ts";
import type { Call, Todo } from "./activity.ts";

export interface Prompt {
  at: number;
  text: string;
  /** Typed before a /clear that nothing was restored across, so perhaps about another subject. */
  cleared?: boolean;
}

/** The code's own account of an agent's work, across all of its contexts. */
export interface Checkpoint {
  version: 1;
  /** How far which transcript has been read. */
  cursor: { transcript: string; offset: number } | null;
  /** The sessions whose work this one has taken over. */
  continues: string[];
  prompts: Prompt[];
  todos: Todo[];
  /** Least recently edited first. */
  edited: Array<{ path: string; at: number }>;
  failure: { at: number; command: string; output: string; passedSince: boolean } | null;
  tests: { at: number; passed: boolean } | null;
  /** When a subagent last finished. */
  agentEndedAt?: number;
  /** Calls that await their result, and agents that run in the background, by call id. */
  open: Record<string, Call>;
  /** Calls and tokens by tool, in the current context. */
  tools: Record<string, { calls: number; tokens: number }>;
  /** The latest responses' counts, in the current context. */
  counts: Array<{ id: string; used: number }>;
  git: { branch: string; changes: string[]; changed: number } | null;
  /** The workflow file that the agent last worked on, and where it stood. */
  workflow: { path: string; position: string } | null;
}

export function emptyCheckpoint(): Checkpoint {
  return {
    version: 1,
    cursor: null,
    continues: [],
    prompts: [],
    todos: [],
    edited: [],
    failure: null,
    tests: null,
    open: {},
    tools: {},
    counts: [],
    git: null,
    workflow: null,
  };
}

const [number, string, boolean] = [z.number(), z.string(), z.boolean()];
const strings = z.array(string);

const checkpointSchema: z.ZodMiniType<Checkpoint> = z.object({
  version: z.literal(1),
  cursor: z.nullable(z.object({ transcript: string, offset: number })),
  continues: strings,
  prompts: z.array(z.object({ at: number, text: string, cleared: z.optional(boolean) })),
  todos: z.array(
    z.object({ id: string, text: string, status: z.enum(["pending", "in_progress", "completed"]) }),
  ),
  edited: z.array(z.object({ path: string, at: number })),
  failure: z.nullable(z.object({ at: number, command: string, output: string, passedSince: boolean })),
  tests: z.nullable(z.object({ at: number, passed: boolean })),
  agentEndedAt: z.optional(number),
  open: z.record(
    string,
    z.object({
      tool: string,
      command: z.optional(string),
      edits: z.optional(strings),
      reads: z.optional(strings),
      agent: z.optional(z.object({ type: string, description: string })),
    }),
  ),
  tools: z.record(string, z.object({ calls: number, tokens: number })),
  counts: z.array(z.object({ id: string, used: number })),
  git: z.nullable(z.object({ branch: string, changes: strings, changed: number })),
  workflow: z.nullable(z.object({ path: string, position: string })),
});

export function openCheckpoint(text: string | undefined): Checkpoint {
  return text === undefined ? emptyCheckpoint() : parseStored(checkpointSchema, text, "the checkpoint");
}

/** How the ids begin of todos that came from another session, whose host can no longer close them. */
export const CARRIED = "carried-";

export function openTodos({ todos }: Checkpoint): Todo[] {
  return todos.filter(({ status }) => status !== "completed");
}

export function runningAgents({ open }: Checkpoint): Array<NonNullable<Call["agent"]>> {
  return Object.values(open).flatMap(({ agent }) => agent ?? []);
}

/** `current`, with the work of an earlier session in front of its own. */
export function carryOver(earlier: Checkpoint, earlierId: string, current: Checkpoint): Checkpoint {
  const key = ({ at, text }: Prompt) => `${at} ${text}`;
  const inherited = new Set(earlier.prompts.map(key));
  const editedNow = new Set(current.edited.map(({ path }) => path));
  // A new session numbers its tasks from 1 again.
  const todos = openTodos(earlier).map((todo, i) => ({ ...todo, id: `${CARRIED}${i}` }));
  return {
    ...current,
    continues: [...new Set([...current.continues, ...earlier.continues, earlierId])],
    prompts: [...earlier.prompts, ...current.prompts.filter((prompt) => !inherited.has(key(prompt)))],
    todos: current.todos.length ? current.todos : todos,
    edited: [...earlier.edited.filter(({ path }) => !editedNow.has(path)), ...current.edited],
    failure: current.failure ?? earlier.failure,
    tests: current.tests ?? earlier.tests,
    agentEndedAt: current.agentEndedAt ?? earlier.agentEndedAt,
    git: current.git ?? earlier.git,
    workflow: current.workflow ?? earlier.workflow,
  };
}
