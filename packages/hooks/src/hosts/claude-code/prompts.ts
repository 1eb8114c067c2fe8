import { type Authored, authorsOf, type Evidence } from "../../pipeline/transcript/authors.ts";

/** The host's notes on commands, tasks and the editor. They are no part of the conversation, or are read elsewhere. */
const BOOKKEEPING =
  /^\s*(?:<(?:local-command-\w+|bash-(?:input|stdout|stderr)|(?:task|agent|bash)-notification|user-prompt-submit-hook|system-reminder|ide_\w+)[\s>]|\[Request interrupted by user|Caveat: The messages below were generated|\{"task_id":.*\}\s*$)/s;
/** Some versions mark another session's message only by this line. */
const FROM_PEER = /^(?:Another Claude session|A peer session|The coordinator) sent a message[a-z ]*:\n/;

/** Of the names of our own skills and agents. */
export const OUR_PREFIX = "context-guardian:";

export interface SlashCommand {
  name: string;
  args: string;
  /** A command such as /clear, as opposed to a skill or a custom prompt. */
  isBuiltIn: boolean;
}

/** The slash command that a text in the user's role records, if it records one. */
export function commandIn(text: string): SlashCommand | undefined {
  // A skill or prompt command opens with its message; a built-in with its name.
  const isBuiltIn = text.startsWith("<command-name>");
  if (!isBuiltIn && !text.startsWith("<command-message>")) return undefined;
  const name = /<command-name>([^<]*)</.exec(text)?.[1] ?? "";
  const [start, end] = [text.indexOf("<command-args>"), text.lastIndexOf("</command-args>")];
  const args = start >= 0 && end > start ? text.slice(start + "<command-args>".length, end) : "";
  return { name, args: args.trim(), isBuiltIn };
}

/** Who wrote which part of a text in the user's role. The user's part is what they asked of the agent. */
export function authorsIn(given: string, evidence: Evidence): Authored {
  if (evidence !== "typed" && FROM_PEER.test(given))
    return { typed: "", messages: [{ author: "peer", text: given }] };
  const isCommand = commandIn(given.trimStart());
  const { typed, messages } = authorsOf(given, isCommand ? "typed" : evidence);
  return {
    typed: evidence !== "typed" && isBookkeeping(typed) ? "" : requestIn(typed),
    messages: messages.filter(({ text }) => !isBookkeeping(text)),
  };
}

export function isBookkeeping(text: string): boolean {
  return BOOKKEEPING.test(text);
}

function requestIn(text: string): string {
  const command = commandIn(text.trimStart());
  if (!command) return text;
  return isRequest(command) ? `${command.name} ${command.args}`.trim() : "";
}

function isRequest({ name, args, isBuiltIn }: SlashCommand): boolean {
  if (name.startsWith(`/${OUR_PREFIX}`)) return false;
  // `/plan open` shows the plan's file. With other words, /plan sends them as a prompt.
  return !isBuiltIn || (name === "/plan" && !!args && args !== "open");
}
