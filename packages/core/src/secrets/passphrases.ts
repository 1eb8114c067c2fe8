import { isVariableName } from "./names.ts";
import { isDescription } from "./values.ts";

/** What may stand before a setting's name: indentation, a list's dash, a diff's sign, grep's place, `export`. */
const LINE_START = /^(?:\S{1,100}:\d+:)?[\s+>-]*(?:export )?(?:[\w-]+\.)*$/;
/** Two to twenty-four plain words that end the line, or are followed by a comment. */
const WORDS =
  /[\dA-Za-zÀ-ɏ!@'-]{1,30}(?: [\dA-Za-zÀ-ɏ][\dA-Za-zÀ-ɏ!@'-]{0,30}){1,23}(?=[ \t]*(?:$|\r|\n| #))/y;
/** A line that starts a section, or sets a name. After a colon, several words would be a description. */
const SETTING = /^[\s+>-]*(?:export )?[\w.-]+(?: ?=|:(?: \S*| ["'].*)?$)|^\[[\w. -]+\]$/;
/** In `DB_PASSWORD=letmein make test`, the words after the first are a command. */
const COMMAND =
  /^\S+ (?:(?:ba|z)?sh|sudo|env|exec|time|make|just|task|mise|np[mx]|pnpm|yarn|bunx?|node|deno|tsx|python\d?|py\w+|uvx?|poetry|flask|uvicorn|alembic|ruby|bundle|rails|rake|go|cargo|java|mvn|gradle|dotnet|php|composer|mix|docker\S*|podman|kubectl|helm|terraform|ansible\S*|psql|(?:create|drop)(?:db|user)|pg\w+|sqlcmd|mysql\w*|mariadb|mongo\w*|redis\S*|restic|borg|curl|git|ssh\w*|aws|gcloud)(?: |$)/;

/**
 * In env, INI and YAML files, a password needs no quotes to have several words. Returns where such a value
 * ends, unless the words could as well be a command or a remark about the password.
 */
export function endOfPassphrase(
  text: string,
  nameStart: number,
  name: string,
  valueStart: number,
): number | undefined {
  WORDS.lastIndex = valueStart;
  const words = WORDS.exec(text)?.[0];
  if (!words || COMMAND.test(words)) return undefined;
  const end = valueStart + words.length;
  const [lead = "", above = ""] = text
    .slice(Math.max(0, nameStart - 300), nameStart)
    .split(/\r?\n/)
    .reverse();
  if (!LINE_START.test(lead)) return undefined;
  const [, below = ""] = text.slice(end, end + 300).split(/\r?\n/);
  const isAmongSettings = SETTING.test(above) || SETTING.test(below);
  const usesEquals = /^ ?= ?$/.test(text.slice(nameStart + name.length, valueStart));

  // A first word such as `hunter2` is usually the whole password.
  if (/^\S*[\d!@]/.test(words)) return SETTING.test(below) && !isDescription(words) ? end : undefined;
  if (isVariableName(name) && usesEquals && isAmongSettings) return end;
  if (isDescription(words)) return undefined;
  if (isVariableName(name) || usesEquals) return end;
  // `password: …` is also a line of a list, of a docstring or of a file of translations.
  return isAmongSettings && /^[a-z]/.test(words) && !lead.includes("- ") && name !== "secret"
    ? end
    : undefined;
}
