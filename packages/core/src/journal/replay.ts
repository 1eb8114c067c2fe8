import type { JournalEntry } from "./line.ts";
import { isEntry, type Line } from "./line.ts";

/** An edit that was made in a part of the conversation that was taken back. */
export interface RewoundEdit {
  path: string;
  /** When that part began and ended. A file that was last written in between still has the edit. */
  from: number;
  until: number;
}

export interface Replayed {
  /** The lines that still stand, in order. */
  lines: Line[];
  rewoundEdits: RewoundEdit[];
}

const GOAL_CLEARED = "The only request was a goal, which has since been cleared.";

/** The conversation is a tree: a rewind goes back to an earlier node, and later lines branch off there. */
interface Node {
  line: Line;
  previous: Node | undefined;
}

/** Works out which lines still stand, after rewinds, `forget`, cleared goals and prompts that were sent again. */
export function replay(stored: Line[]): Replayed {
  const lines = withoutRepeats(stored);
  // The first and last line that each of the host's messages gave, and the latest turn under each parent.
  const firstOf = new Map<string, Node>();
  const lastOf = new Map<string, Node>();
  const turnUnder = new Map<string, Node>();
  const rewoundEdits = new Map<Line, RewoundEdit>();
  let head: Node | undefined;

  const goBackTo = (target: Node | undefined) => {
    const left = branchOf(head, target);
    const span = { from: left[0]?.at ?? 0, until: left.reduce((latest, { at }) => Math.max(latest, at), 0) };
    for (const line of left) if (line.kind === "edit") rewoundEdits.set(line, { path: line.text, ...span });
    head = target;
  };

  for (const line of lines) {
    if (line.kind === "rewind") {
      const first = firstOf.get(line.to ?? "") ?? turnsBack(head, line.turns ?? 0);
      const last = line.after ? lastOf.get(line.after) : undefined;
      if (first || last) goBackTo(last ?? first?.previous);
      continue;
    }
    const sibling = line.kind === "turn" && line.parent ? turnUnder.get(line.parent) : undefined;
    if (sibling) goBackTo(sibling.previous);
    head = { line, previous: head };
    if (line.kind === "turn" && line.parent) turnUnder.set(line.parent, head);
    // Lines that come from one message of the host differ only in the id's letter.
    const source = line.id.slice(1);
    if (!firstOf.has(source)) firstOf.set(source, head);
    lastOf.set(source, head);
  }

  const current = new Set(branchOf(head));
  const standing = lines.filter((line) => current.has(line) || line.kind === "pin" || line.kind === "reset");
  return {
    lines: withoutSuperseded(standing),
    rewoundEdits: [...rewoundEdits].flatMap(([line, edit]) => (current.has(line) ? [] : edit)),
  };
}

/** Each id once, where it first stands. An id that was forgotten anywhere is forgotten everywhere. */
function withoutRepeats(stored: Line[]): Line[] {
  const byId = new Map<string, Line>();
  for (const line of stored) if (!byId.has(line.id) || line.kind === "forgotten") byId.set(line.id, line);
  return [...byId.values()];
}

/** The lines from just after `start` up to `end`, in order. */
function branchOf(end: Node | undefined, start?: Node): Line[] {
  const lines: Line[] = [];
  for (let node = end; node && node !== start; node = node.previous) lines.push(node.line);
  return lines.reverse();
}

function turnsBack(head: Node | undefined, turns: number): Node | undefined {
  let found: Node | undefined;
  for (let [node, left] = [head, turns]; node && left > 0; node = node.previous) {
    if (node.line.kind === "turn") [found, left] = [node, left - 1];
  }
  return found;
}

/** Drops goals that were cleared or replaced, and prompts that were sent again before they had an answer. */
function withoutSuperseded(lines: Line[]): Line[] {
  const dropped = new Set<Line | undefined>();
  // A caller of the library may report only prompts, and then nothing shows that one went unanswered.
  const showsAnswers = lines.some(({ kind }) => kind === "reply" || kind === "interrupt" || kind === "turn");
  let goal: (Line & { text: string }) | undefined;
  let last: { prompt: Line & { text: string }; isAnswered: boolean } | undefined;
  for (const line of lines) {
    if (line.kind === "goalCleared") {
      dropped.add(goal);
      goal = undefined;
    } else if (line.kind === "prompt" && line.via === "goal") {
      // A host may report one goal again at each turn.
      if (line.text === goal?.text) dropped.add(line);
      else {
        dropped.add(goal);
        goal = line;
      }
    } else if (line.kind === "prompt") {
      if (last && !last.isAnswered && last.prompt.text.trim() === line.text.trim()) dropped.add(last.prompt);
      last = { prompt: line, isAnswered: !showsAnswers };
    } else if (last && (line.kind === "reply" || line.kind === "interrupt")) {
      last.isAnswered = line.kind === "reply";
    }
  }
  const kept = lines.filter((line) => !dropped.has(line));
  // Otherwise nothing would say why the agent did its work.
  const cleared = kept.some(({ kind }) => kind === "prompt")
    ? undefined
    : kept.findLast(({ kind }) => kind === "goalCleared");
  return kept.map((line) =>
    line === cleared ? { ...line, kind: "message", author: "host", text: GOAL_CLEARED } : line,
  );
}

/** The entries among lines that stand, each with the number of its context. */
export function entriesIn(lines: Line[]): JournalEntry[] {
  const entries: JournalEntry[] = [];
  let context = 1;
  for (const line of lines) {
    if (line.kind === "reset") context++;
    if (!isEntry(line)) continue;
    const { from, ...entry } = line;
    entries.push({ ...entry, context });
  }
  return entries;
}
