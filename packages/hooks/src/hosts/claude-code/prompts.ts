/** How the texts begin that the host writes in the user's place. */
const HOSTS_OWN =
  /^\s*(?:<(?:local-command-\w+|bash-(?:input|stdout|stderr)|(?:task|agent|bash)-notification|teammate-message|user-prompt-submit-hook)[\s>]|\[Request interrupted by user|Caveat: The messages below were generated)/;

/** What the host and its editors put in front of a prompt. */
const PREFACE = /^(?:\s*<(system-reminder|ide_\w+)>[\s\S]*?<\/\1>)+\s*/;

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

/** What the user asked of the agent, given a text in the user's role. Undefined if it holds no request. */
export function typedPart(given: string): string | undefined {
  const text = given.replace(PREFACE, "");
  const command = commandIn(text.trimStart());
  if (!command) return !text || HOSTS_OWN.test(text) ? undefined : text;
  return isRequest(command) ? `${command.name} ${command.args}`.trim() : undefined;
}

function isRequest({ name, args, isBuiltIn }: SlashCommand): boolean {
  if (name.startsWith("/context-guardian:")) return false;
  // `/plan open` shows the plan's file. With other words, /plan sends them as a prompt.
  return !isBuiltIn || (name === "/plan" && !!args && args !== "open");
}
