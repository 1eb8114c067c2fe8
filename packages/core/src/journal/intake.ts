import { hashOf } from "../hash.ts";
import { withoutOurWords } from "../messages/frame.ts";
import { isRecallOutput } from "../messages/own-output.ts";
import type { Activity } from "./activity.ts";
import { trackCalls } from "./calls.ts";
import type { JournalHead, OpenCall } from "./head.ts";
import { addToSizes, cutInMiddle, isOverLimit, MAX_TEXT, withoutOldest } from "./limits.ts";
import { idOf, type Line } from "./line.ts";

/** Turns a stream of activities into journal lines, in bounded memory. Nothing is masked yet. */
export interface Intake {
  add(activity: Activity): void;
  addLine(line: Line): void;
  lines(): Line[];
}

/** Also keeps the tallies and open calls of `head` up to date. A subagent's prompts are its launcher's. */
export function createIntake(head: JournalHead, prompter: "user" | "launcher" = "user"): Intake {
  let lines: Line[] = [];
  const sizes = { commands: 0, replies: 0 };
  const seen = new Set<string>();
  const addLine = (line: Line) => {
    if (seen.has(line.id)) return;
    seen.add(line.id);
    lines.push(line);
    addToSizes(sizes, line);
    if (isOverLimit(sizes)) lines = withoutOldest(lines, sizes);
  };
  return {
    add(activity) {
      if (activity.type === "attachment") return attach(lines.at(-1), activity.path);
      const ended = trackCalls(head, activity);
      const made = ended ? fromEndedCall(ended, activity) : linesOf(activity, head, prompter);
      for (const line of made) addLine(line);
    },
    addLine,
    lines: () => lines,
  };
}

function attach(line: Line | undefined, path: string): void {
  if (line?.kind === "prompt") line.attachments = [...(line.attachments ?? []), path];
}

function linesOf(
  activity: Activity,
  { lasting: { continues } }: JournalHead,
  author: "user" | "launcher",
): Line[] {
  const { at } = activity;
  const id = (kind: Parameters<typeof idOf>[0], own?: string) => idOf(kind, own ?? JSON.stringify(activity));
  switch (activity.type) {
    case "prompt": {
      const text = withoutOurWords(activity.text, continues);
      const attachments = activity.attachments?.length ? activity.attachments : undefined;
      if (!text.trim() && !attachments) return [];
      const via = activity.dialog ? "dialog" : undefined;
      return [{ id: id("prompt", activity.id), at, kind: "prompt", author, text, via, attachments }];
    }
    case "message": {
      const text = cutInMiddle(withoutOurWords(activity.text, continues), MAX_TEXT.reply);
      return text
        ? [{ id: id("message", activity.id), at, kind: "message", author: activity.author, text }]
        : [];
    }
    case "goal":
      return activity.text?.trim()
        ? [
            {
              id: id("prompt", activity.id && `goal ${activity.id}`),
              at,
              kind: "prompt",
              author,
              text: activity.text,
              via: "goal",
            },
          ]
        : [{ id: id("goalCleared", activity.id), at, kind: "goalCleared" }];
    case "shell": {
      if (printsJournal(activity.command, activity.output)) return [];
      const [command, text] = [
        cutInMiddle(activity.command, MAX_TEXT.command),
        cutInMiddle(activity.output, MAX_TEXT.output),
      ];
      return [
        { id: id("command", activity.id), at, kind: "command", author: "tool", via: "shell", command, text },
      ];
    }
    case "reply": {
      const text = cutInMiddle(activity.text, MAX_TEXT.reply);
      return text.trim() ? [{ id: id("reply", activity.id), at, kind: "reply", author: "agent", text }] : [];
    }
    case "plan":
      return [{ id: id("plan", activity.id), at, kind: "plan", author: "agent", text: activity.text }];
    // A report can come after the subagent's end, and a subagent that is resumed reports again.
    case "agentEnded":
      return reportLines(activity.report, `subagent: ${activity.id}`, at);
    case "todos":
      return [{ id: id("todos"), at, kind: "todos", todos: activity.todos }];
    case "todo":
      return [
        { id: id("todo"), at, kind: "todo", todo: activity.id, text: activity.text, status: activity.status },
      ];
    case "turn":
      return [
        { id: id("turn", activity.id), at, kind: "turn", parent: activity.parent && hashOf(activity.parent) },
      ];
    case "rewind": {
      const { to, after, turns } = activity;
      return [
        { id: id("rewind"), at, kind: "rewind", to: to && hashOf(to), after: after && hashOf(after), turns },
      ];
    }
    case "compaction":
      return [{ id: id("reset"), at, kind: "reset" }];
    case "interrupt":
      return [{ id: id("interrupt"), at, kind: "interrupt" }];
    default:
      return [];
  }
}

/** Our own commands and tool print the journal, which must not hold copies of what is later withdrawn. */
function printsJournal(command: string, text: string): boolean {
  return (
    /context-guardian(?:\.cjs)?["']? +(?:checkpoint|resume|pin|forget|sessions)\b/.test(command) ||
    isRecallOutput({ kind: "command", command, text })
  );
}

/** What a file held is not kept, since it can be read again. */
function fromEndedCall(call: OpenCall, end: Activity): Line[] {
  const { at } = end;
  if (end.type === "agentEnded") return reportLines(end.report, taskOf(call), at);
  if (end.type !== "result") return [];
  const { error, exitCode, refused, output = "" } = end;
  if (error === undefined && call.agent) return reportLines(output, taskOf(call), at);
  const edits = (error === undefined ? (call.edits ?? []) : []).map((text, i): Line => {
    return { id: idOf("edit", i ? `${call.id} ${i}` : call.id), at, kind: "edit", author: "agent", text };
  });
  // An edit that did not happen is kept as a call, or the words that announced it would stand alone.
  const isKept =
    call.command ||
    (error === undefined
      ? !call.edits && !call.reads && output.trim()
      : !call.reads && call.edits?.length !== 0);
  if (!isKept || printsJournal(call.command ?? "", error ?? output)) return edits;
  const input = call.agent ? taskOf(call) : (call.input ?? call.edits?.join(", ") ?? "");
  // The error of an edit goes on to quote the file.
  const text = call.edits && !call.command ? (error?.split("\n", 1)[0] ?? "") : (error ?? output);
  return [
    ...edits,
    {
      id: idOf("command", call.id),
      at,
      kind: "command",
      author: "tool",
      command: call.command ?? `${call.tool} ${input}`.trim(),
      tool: call.command ? undefined : call.tool,
      // After its first sentence, a refusal may quote the user's reason, which is a prompt of its own.
      text: cutInMiddle(refused ? text.replace(/(?:(?<=\.) |\n)[\s\S]*/, "") : text, MAX_TEXT.output),
      ...(refused ? { refused } : error !== undefined && { failed: true, exitCode }),
    },
  ];
}

function taskOf({ agent }: OpenCall): string {
  return `${agent?.type}: ${agent?.description}`;
}

/** A host may deliver one report several times and under several ids, so its text identifies it. */
function reportLines(report: string | undefined, command: string, at: number): Line[] {
  if (!report?.trim()) return [];
  const text = cutInMiddle(report, MAX_TEXT.reply);
  return [{ id: idOf("report", text), at, kind: "report", author: "subagent", command, text }];
}
