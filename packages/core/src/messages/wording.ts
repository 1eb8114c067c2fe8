import type { Notice } from "../machine/consequences.ts";
import { consequencesOf } from "../machine/consequences.ts";
import type { Flaw, ReminderKind } from "../machine/events.ts";
import { afterHandoffOf, percentOf } from "../machine/rules.ts";
import type { Memory, Snapshot } from "../machine/snapshot.ts";
import type { Stepped } from "../machine/step.ts";
import type { AfterHandoff, Policy } from "../policy/policy.ts";
import { formatCount, oneLine, plural, TAG } from "../text.ts";
import { MARKER_LENGTH, marked } from "./marker.ts";

/** What the wording depends on, beyond the snapshot. */
export interface MessageOptions {
  policy: Policy;
  /** A file to write, a tool to call, or else the agent's reply. A shared file may hold something already. */
  target: { path: string; shared?: boolean; inPlanMode?: boolean } | { tool: string } | { reply: true };
  subagent?: boolean;
  /** Sentences to add to the full instructions, if they fit. */
  remarks?: { always?: string; emergency?: string };
}

export interface Messages {
  toAgent?: string;
  toUser?: string;
}

const MAX_INSTRUCTIONS_LENGTH = 1200;
const MAX_REPEAT_LENGTH = 250;

export const STATUS_RULE =
  'If the whole task is finished, end your last message with "STATUS: done"; if you cannot go on, with "STATUS: blocked <why>".';

/** A prompt that we send in the user's place. Its marker keeps it from being restored as theirs. */
export function ourPrompt(text: string): string {
  return marked("continue", `${TAG} ${text}`);
}

/** The prompt that opens a fresh context. `more` is put after its first paragraph. */
export function continuationPrompt(more?: string): string {
  const opening = `Continue the task from where the record of the previous context ends. ${STATUS_RULE}`;
  return ourPrompt(more ? `${opening}\n\n${more}` : opening);
}

export const CONTENTS =
  "It should hold: what is in progress, what is left, decisions and dead ends, files to read first, and a continuation prompt with the next action. Carry forward earlier decisions that still hold.";

const IN_REPLY = 'in your reply, under the heading "# Handoff".';
const IF_NO_FILE = `If you cannot write that file, put the handoff ${IN_REPLY}`;
const PLAN_MODE = "This one write is allowed in plan mode. ";
const READ_FIRST = "If that file exists, read it first. ";

const FLAWS: Record<Flaw, string> = {
  empty: "is empty",
  placeholder: "is only a placeholder",
  unchanged: "has not changed",
  old: "is older than this request",
  notAFile: "is not a regular file",
  tooLarge: "is over 1 MB",
};

const AFTER_SAVING: Record<AfterHandoff | "subagent" | "subagentInReply", string> = {
  continue: "Then carry on with the task: the handoff and the conversation are put back after the reset.",
  stop: "Then finish your turn and print the continuation prompt, so that the user can go on in a fresh context.",
  rotate: `Then end your turn: the work goes on in a fresh context that opens with your handoff. ${STATUS_RULE}`,
  subagent:
    "Then finish with a report that names that file. If you cannot write files, put the handoff in the report itself.",
  subagentInReply: "Make that reply your final report.",
};

const ONCE_SAVED: typeof AFTER_SAVING = {
  continue: "Carry on with the task; it is put back after the reset.",
  stop: "Please finish your turn now and print the continuation prompt.",
  rotate: `Please end your turn now; the work goes on in a fresh context. ${STATUS_RULE}`,
  subagent: "Please finish now, with a report that names the file and says what is left.",
  subagentInReply: "Please finish now, with a report that repeats the handoff.",
};

/** Puts a step's effects into words: a note for the agent, and a line for the user at each change of state. */
export function messagesFor(
  { before, snapshot, effects }: Stepped & { before: Snapshot },
  options: MessageOptions,
): Messages {
  const todo = consequencesOf(effects);
  const notices = todo.notices.map((notice) => noticeFor(notice, options.policy));
  const reminders = todo.reminders.map(({ kind, flaw }) => reminder(kind, flaw, snapshot.memory, options));
  const changed = before.state === snapshot.state ? [] : [stateChangeLine(snapshot, options)];
  const join = (lines: string[]) => lines.map((line) => `${TAG} ${line}`).join("\n") || undefined;
  const toAgent = join([...reminders, ...notices]);
  const kind = todo.reminders[0]?.kind ?? "notice";
  return { toAgent: toAgent && marked(kind, toAgent), toUser: join([...changed, ...notices]) };
}

/** Several things to say at one event, as one. */
export function mergeMessages(...all: Array<Messages | undefined>): Messages {
  const join = (side: keyof Messages) =>
    all.flatMap((messages) => messages?.[side] ?? []).join("\n") || undefined;
  return { toAgent: join("toAgent"), toUser: join("toUser") };
}

/** "86%", or "about 86% (estimated)" when there is no count. */
export function fillOf(memory: Pick<Memory, "tokens" | "limit" | "used">): string {
  const percent = `${Math.min(100, Math.floor(percentOf(memory)))}%`;
  return memory.used === null ? `about ${percent} (estimated)` : percent;
}

/** The instructions for a handoff that was asked for, at any fill. */
export function requestFor(path: string, shared: boolean): string {
  return `${TAG} Please save the handoff to ${path}\n${shared ? READ_FIRST : ""}${CONTENTS}`;
}

export function refusalOf(flaw: Flaw): string {
  return `The handoff ${FLAWS[flaw]}, so it does not count.`;
}

function reminder(
  kind: ReminderKind,
  flaw: Flaw | undefined,
  memory: Memory,
  options: MessageOptions,
): string {
  const { target, remarks = {} } = options;
  const isInReply = kind === "saved" ? memory.lastSave?.path === null : "reply" in target;
  const asSubagent = isInReply ? "subagentInReply" : "subagent";
  const after = options.subagent ? asSubagent : afterHandoffOf(memory, options.policy);
  const room = roomLeft(memory);
  const why = flaw && refusalOf(flaw);
  // The path stands last on its line, so that no full stop can be taken for part of it.
  const where =
    "tool" in target ? `with the ${target.tool} tool.` : "path" in target ? `to ${target.path}` : IN_REPLY;
  const file = "path" in target ? target : undefined;
  const aboutFile = (file?.inPlanMode ? PLAN_MODE : "") + (file?.shared ? READ_FIRST : "");
  // A subagent is told this with what it should do next.
  const ifNoFile = file && !options.subagent ? IF_NO_FILE : undefined;
  const instructions = (opening: string, remark = "") =>
    firstThatFits(MAX_INSTRUCTIONS_LENGTH, [
      ...[[remarks.always, remark], [remark], []].map(
        (extra) =>
          `${sentences(opening, why)} Please save it ${where}\n${aboutFile}${sentences(CONTENTS, ifNoFile, AFTER_SAVING[after], ...extra)}`,
      ),
      `${opening} Please save it ${where}`,
    ]);

  switch (kind) {
    case "headsUp":
      return `${room} Nothing is due yet. Finish the current piece of work before you start a large one.`;
    case "due":
      return instructions(`${room} A handoff is due, so that nothing is lost.`);
    case "emergency":
      return instructions(
        `${room} Very little room ${memory.limitAssumed ? "may be" : "is"} left: a handoff is due now, before other work.`,
        remarks.emergency,
      );
    case "lastCall":
      return instructions(`${room} A handoff is due before this turn ends.`);
    case "update":
      return `${room} The work has moved on since your handoff, so an update is due. Please save it ${where}\n${aboutFile}${AFTER_SAVING[after]}`;
    case "again":
      return firstThatFits(MAX_REPEAT_LENGTH, [
        `${sentences(`Context at ${fillOf(memory)}${memory.limitAssumed ? " of an assumed limit" : ""}. A handoff is still due.`, why)} Please save it ${where}${file?.inPlanMode ? `\n${PLAN_MODE.trim()}` : ""}`,
        `Handoff due${flaw ? ` (it ${FLAWS[flaw]})` : ""}: save it ${where}`,
      ]);
    case "saved":
      return `Handoff saved. ${ONCE_SAVED[after]}`;
    case "carryOn":
      return `This host can no longer start a fresh context. Your handoff is saved. ${ONCE_SAVED.continue}`;
  }
}

function roomLeft(memory: Memory): string {
  const about = (tokens: number) => formatCount(Math.max(0, Math.round(tokens / 100) * 100));
  if (memory.limitAssumed)
    return `This context holds about ${about(memory.tokens)} tokens. Its limit is not known, and is assumed to be ${formatCount(memory.limit)}.`;
  const ending = memory.refuses ? "the host refuses further requests" : "it is reset";
  return `This context is at ${fillOf(memory)} of its limit, with about ${about(memory.limit - memory.tokens)} tokens left before ${ending}.`;
}

function noticeFor(effect: Notice, policy: Policy): string {
  switch (effect.type) {
    case "nudge":
      return `This context has reached ${formatCount(effect.mark)} ${effect.unit}. The next break in the work is a good moment for /compact.`;
    case "overBudget":
      return `The skill "${oneLine(effect.skill, 80)}" has passed its budget of ${formatCount(effect.budget)} tokens. Nothing is blocked.`;
    case "cannotRotate":
      return 'This host cannot rotate here, so afterHandoff "rotate" acts as "continue".';
    case "halt":
      return effect.why === "noProgress"
        ? "Rotation stopped: this context made no progress. The handoff is kept."
        : `Rotation stopped after ${plural(policy.maxRotations, "rotation")} (maxRotations). The handoff is kept.`;
  }
}

function stateChangeLine({ state, memory }: Snapshot, { subagent }: MessageOptions): string {
  const subject = subagent ? "A subagent's context" : "Context";
  if (memory.justResetAt !== null) return `${subject} was reset.`;
  const news = {
    normal: "there is room again",
    headsUp: "nearing the limit",
    windDown: "handoff due",
    emergency: memory.limitAssumed ? "handoff due now" : "handoff due, very little room left",
    handedOff: "handoff saved",
  };
  return `${subject} at ${fillOf(memory)} of ${memory.limitAssumed ? "an assumed " : ""}${formatCount(memory.limit)} tokens: ${news[state]}.`;
}

function sentences(...parts: Array<string | undefined>): string {
  return parts.filter(Boolean).join(" ");
}

/** A path is never cut, so with a very long one the words around it are shortened. */
function firstThatFits(most: number, wordings: string[]): string {
  return (
    wordings.find((wording) => TAG.length + 1 + wording.length + MARKER_LENGTH <= most) ??
    (wordings.at(-1) as string)
  );
}
