/** How the texts begin that the host writes in the user's place. */
const HOSTS_OWN =
  /^\s*(?:<(?:local-command-\w+|command-name|bash-(?:input|stdout|stderr)|task-notification|teammate-message|user-prompt-submit-hook)[\s>]|\[Request interrupted by user|Caveat: The messages below were generated)/;

/** What the host and its editors put in front of a prompt. */
const PREFACE = /^(?:\s*<(system-reminder|ide_\w+)>[\s\S]*?<\/\1>)+\s*/;

/** What the user typed, given a text in the user's role. Undefined if they typed none of it. */
export function typedPart(given: string): string | undefined {
  const text = given.replace(PREFACE, "");
  // A skill or prompt command opens with its message; a built-in, such as /clear, with its name.
  if (!text.startsWith("<command-message>")) return !text || HOSTS_OWN.test(text) ? undefined : text;
  const name = /<command-name>([^<]*)</.exec(text)?.[1] ?? "";
  const [start, end] = [text.indexOf("<command-args>"), text.lastIndexOf("</command-args>")];
  const args = start >= 0 && end > start ? text.slice(start + "<command-args>".length, end) : "";
  return name.startsWith("/context-guardian:") && !args ? undefined : `${name} ${args}`.trim();
}
