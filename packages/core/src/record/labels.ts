import type { Author, JournalEntry } from "../journal/line.ts";
import { escapeForPrompt, resumedBy } from "../messages/frame.ts";
import { oneLine } from "../text.ts";

// Only our labels start a line of a record. All other text follows a label or is indented, so that none of it can
// pass as another author's.

const AUTHORS: Record<Author, string> = {
  user: "user",
  launcher: "the agent that launched you",
  agent: "agent",
  subagent: "subagent",
  tool: "tool",
  peer: "another agent",
  host: "the host",
  plugin: "a plugin",
  template: "a command's template",
  imported: "imported prompt",
};

const MAX_ATTACHMENTS = 5;

/** Says whose words an entry holds. `notes` are added to those that the entry itself calls for. */
export function labelOf(entry: JournalEntry, ...notes: Array<string | false | undefined>): string {
  const attachments = entry.attachments?.slice(0, MAX_ATTACHMENTS).map((place) => quoted(place, 200));
  const all = [
    entry.kind === "report" && quoted(entry.command ?? "", 100),
    entry.via === "goal" && "a goal",
    entry.cleared && "before a /clear, so perhaps another subject",
    attachments && `with ${attachments.join(", ")}`,
    ...notes,
  ].filter(Boolean);
  return `${subjectOf(entry)}${all.length ? ` (${all.join("; ")})` : ""}:`;
}

function subjectOf({ kind, author, text, via }: JournalEntry): string {
  if (author === "imported") return `imported ${kind}, from another machine`;
  if (via === "project") return "pinned by the user for this whole repository";
  if (kind === "pin")
    return author === "user" ? "pinned by the user" : `pinned by the ${author}, not by the user`;
  if (kind === "handoff") return "handoff by the agent";
  if (kind === "plan") return "plan by the agent, approved by the user";
  return kind === "prompt" && resumedBy(text) ? "an earlier record, pasted in" : AUTHORS[author];
}

/** Somebody's text as a part of one of our lines. */
export function inline(text: string, most: number): string {
  return escapeForPrompt(oneLine(text, most));
}

function quoted(text: string, most: number): string {
  return JSON.stringify(inline(text, most));
}

/** Indents all lines but the first. */
export function hanging(text: string, indent = "  "): string {
  return text.replace(/\n(?=.)/g, `\n${indent}`);
}
