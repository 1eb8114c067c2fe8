import { setTimeout as sleep } from "node:timers/promises";
import type { Reply, Request, Script, ToolCall } from "./messages-api.ts";

// The moves of a scripted agent. Like a real one, it knows only what is in its request.

export const bash = (command: string): ToolCall => ({
  name: "Bash",
  input: { command, description: "Run it" },
});
export const read = (file_path: string): ToolCall => ({ name: "Read", input: { file_path } });
export const write = (file_path: string, content: string): ToolCall => ({
  name: "Write",
  input: { file_path, content },
});

/** A handoff with substance, which a test can find again by its mark. */
export function handoff(mark: string): string {
  return `# Handoff ${mark}\n\nThe cart total is done and tested.\n\n## Next action\n\nAdd the discount, then run the tests (${mark}).\n`;
}

/** A text of several lines as a record shows it. */
export function indented(text: string): string {
  return text.trim().replace(/\n(?=.)/g, "\n  ");
}

/** The guardian's messages in a text, a line each. */
export function notesIn(text: string): string[] {
  return text.match(/\[context-guardian\] (?!reminder|After this summary|Part \d of).*/g) ?? [];
}

/** The file that the latest request for a handoff names. */
export function namedFile(text: string): string | undefined {
  return [...text.matchAll(/save (?:it|the handoff) to (.+\.md)$/gm)].at(-1)?.[1];
}

/** What the guardian said just before a request, in a word for each message. */
export function heard({ latest }: Pick<Request, "latest">): string {
  const kinds = {
    restore: /This is a record/,
    headsUp: /Nothing is due yet/,
    emergency: /Very little room is left/,
    lastCall: /before this turn ends/,
    update: /an update is due/,
    due: /A handoff is due/,
    again: /still due|Handoff due/,
    saved: /Handoff saved/,
    offer: /Earlier work in this project/,
  };
  const kindOf = (note: string) =>
    Object.entries(kinds).find(([, pattern]) => pattern.test(note))?.[0] ?? "other";
  return notesIn(latest).map(kindOf).join("+") || "-";
}

export type Move = Reply | ((request: Request) => Reply);

/** Plays the moves in turn, then ends its turn. */
export function play(moves: Move[]): Script {
  const left = [...moves];
  return (request) => {
    const move = left.shift() ?? { text: "Finished.", tokens: 20_000 };
    return typeof move === "function" ? move(request) : move;
  };
}

/** Codex starts MCP servers in the background and refuses their tools until they are up, so a move is repeated. */
export function playUntilUp(moves: Move[]): Script {
  const script = play(moves);
  let last: ReturnType<Script> = {};
  return async (request) => {
    if (request.latest.includes("unsupported call")) await sleep(250);
    else last = script(request);
    return last;
  };
}

/** A step of ordinary work at this count. */
export const work = (tokens: number): Reply => ({ tokens, tools: [bash("echo working")] });

/** Writes `content` to the file that the guardian last named. */
export const save =
  (tokens: number, content: string): Move =>
  ({ text }) => ({ tokens, tools: [write(namedFile(text) ?? "nowhere.md", content)] });
