import { setTimeout as sleep } from "node:timers/promises";
import type { Move } from "../rig/agent.ts";
import { until } from "../rig/process.ts";
import type { Reply, Request, Script } from "../rig/scripted-model.ts";
import type { Terminal } from "../rig/terminal.ts";

export const RULE = "Never run migrations against staging.";
export const QUESTION = "Which provider shall I use: 1) Stripe or 2) Adyen?";
export const TOKEN = `ghp_${"a1B2".repeat(9)}`;
/** 30 KB, three times what one of Claude Code's command hooks may say. */
export const SPEC = `Build the cart to this spec.\n${"The cart shows each item with its price in cents.\n".repeat(600)}`;

/** A response that never comes. */
export const silence: Move = () => new Promise(() => {}) as Reply;

/** A scripted agent that is given its moves turn by turn. */
export interface Agent {
  script: Script;
  /** Sets the moves of the next turn, and returns the words that will end it. */
  plan(...moves: Move[]): string;
  /** Whether the model has been asked anything in this turn. */
  hasStarted(): boolean;
  /** Whether every planned move has been asked for. */
  isDone(): boolean;
}

export function scriptedAgent(subagent: Script = () => ({ text: "Checked." })): Agent {
  let left: Move[] = [];
  let turns = 0;
  let hasStarted = false;
  return {
    script(request) {
      if (request.kind === "subagent") return subagent(request);
      if (request.latest.includes("single-line task title")) return { text: "Shop" };
      hasStarted = true;
      const move = left.shift() ?? { text: `That ends turn ${turns}.` };
      const reply = typeof move === "function" ? move(request) : move;
      return reply instanceof Promise ? reply : { tokens: 20_000, ...reply };
    },
    plan(...moves) {
      left = moves;
      turns++;
      hasStarted = false;
      const last = moves.at(-1);
      return (typeof last === "object" && !last.tools && last.text) || `That ends turn ${turns}.`;
    },
    hasStarted: () => hasStarted,
    isDone: () => !left.length,
  };
}

/** The user's side of an interactive session. */
export interface User {
  /** Sends a prompt, and waits until the agent has made these moves and ended its turn. */
  say(prompt: string, ...moves: Move[]): Promise<void>;
  /** Sends a prompt, and presses Esc once the agent has been asked for the last of these moves. */
  interrupt(prompt: string, ...moves: Move[]): Promise<void>;
  /** Presses keys at a person's pace. */
  press(...keys: string[]): Promise<void>;
  waitUntilIdle(): Promise<void>;
}

export function userAt(terminal: Terminal, agent: Agent): User {
  const isBusy = () => /esc to (?:interrupt|cancel)|running .*hook|Executing Hook/i.test(terminal.screen());
  // A busy host can take Enter for part of a paste. In an empty prompt box, another does no harm.
  const send = async (prompt: string) => {
    await terminal.submit(prompt);
    for (let tenths = 1; tenths < 600 && !agent.hasStarted(); tenths++) {
      await sleep(100);
      if (tenths % 50 === 0) terminal.press("Enter");
    }
  };
  const user: User = {
    async say(prompt, ...moves) {
      const ending = agent.plan(...moves);
      await send(prompt);
      await terminal.waitFor(ending);
      await user.waitUntilIdle();
    },
    async interrupt(prompt, ...moves) {
      agent.plan(...moves, silence);
      await send(prompt);
      await until("the request to interrupt", agent.isDone);
      await user.press("Escape");
      await user.waitUntilIdle();
    },
    async press(...keys) {
      // A key can be dropped if it comes just as a dialog appears.
      await sleep(600);
      for (const key of keys) {
        terminal.press(key);
        await sleep(400);
      }
    },
    async waitUntilIdle() {
      await sleep(200);
      await until("the end of the turn", () => !isBusy());
    },
  };
  return user;
}

/** The last record in a text, with its parts put in order. Empty if there is none. */
export function recordIn(text: string): string {
  const all = text.match(
    /\[context-guardian\] (?:Part \d of|.*This is a record)[\s\S]*?\[context-guardian:restore\]/g,
  );
  const parts = Number(/^\S+ Part \d of (\d)/.exec(all?.at(-1) ?? "")?.[1] ?? 1);
  return (all ?? [])
    .slice(-parts)
    .sort()
    .map((part) => part.replace(/^\S+ Part .*\n\n|\[context-guardian:restore\]$/g, ""))
    .join("");
}

/** The last record that the model was given. */
export function lastRecord(requests: Request[]): string {
  const record = requests.flatMap(({ kind, text }) => (kind === "main" && recordIn(text)) || []).at(-1);
  if (!record) throw new Error("The model was given no record");
  return record;
}

export function timesIn(text: string, part: string): number {
  return text.split(part).length - 1;
}
