import { isVariableName, kindOfName, type SecretKind, startOfName } from "./names.ts";
import { endOfPassphrase } from "./passphrases.ts";
import type { Span } from "./span.ts";
import {
  CODE,
  isLocation,
  isLongAndRandom,
  isStandIn,
  lengthWithoutPunctuation,
  looksGenerated,
  looksLikePassword,
  ORDINARY_WORD,
  partsOf,
} from "./values.ts";

/** A name that may promise a secret, from its telling word up to its value: `PASSWORD=`, `key": `, `token: str = `. */
const ASSIGNMENT =
  /((?:pass|pw|secret|token|key|credential|salt|auth|mnemonic|_pat)[\w-]{0,24})((?:\\?["'`]|\*\*)?\]?(?::? &?(?:str|string)\??(?= = ["']))?[ \t]{0,20}(?::[=-]|=>|=(?![=~])|:(?![:?])(?:\*\*)?|：)[ \t]{0,20})/gi;
const QUOTED =
  /(\\"|""")[^"\n]{0,4000}?\1|"(?:[^"\\\n]|\\.){0,4000}"|'[^'\n]{0,4000}'|`[^`\s]{1,4000}`|“[^”\n]{1,200}”/y;
/** As in Python's `b"…"` and C#'s `@"…"`. */
const STRING_PREFIX = /^[bfru@]["']/;
/** Ends at white space, at Chinese, Japanese or Korean text, and where a query or a list goes on to its next field. */
const UNQUOTED =
  /(?:(?![&,][\w.-]{1,40}=|;[\w ]{1,40}=|&&|\\[nr"]|<\/|["'`](?!\w))[^\s\u2e80-\ud7ff\uff00-\uffef]){1,4000}/y;

/** A form's rules for the field, as in `required|min:8`, or its label in another language. */
const FORM_TEXT = /^(?:required|nullable|sometimes)\||^(?:Passwort|Contraseña|Senha|Wachtwoord|Пароль)$/;

interface Assignment {
  name: string;
  kind: SecretKind;
  /** What stands between the name and the value. */
  operator: string;
  value: string;
}

/** Finds the values that are secrets because of the name that they are given. */
export function findAssignedSecrets(text: string): Span[] {
  const spans: Span[] = [];
  for (let match = ASSIGNMENT.exec(text); match; match = ASSIGNMENT.exec(text)) {
    const [, ending = "", operator = ""] = match;
    const name = startOfName(text, match.index) + ending;
    const nameStart = match.index + ending.length - name.length;
    // In `https://x-access-token:…@host` the name is a URL's user, and the value ends at the host.
    const isUser = text.endsWith("://", nameStart);
    const kind = isUser ? undefined : kindOfName(name);
    const found = kind && readValue(text, ASSIGNMENT.lastIndex);
    if (!found) continue;
    const [start, end] = found.span;
    const assignment = { name, kind, operator, value: text.slice(start, end) };
    // Otherwise every name inside one very long word would read the rest of it again.
    if (!found.isQuoted && end - start > 200) ASSIGNMENT.lastIndex = end;
    if (isStandIn(assignment.value) || isLocation(assignment.value)) continue;
    const phraseEnd =
      kind === "password" && !found.isQuoted && !ORDINARY_WORD.test(assignment.value)
        ? endOfPassphrase(text, nameStart, name, start)
        : undefined;
    if (
      phraseEnd ||
      (found.isQuoted ? isSecretString(assignment) : isSecretWord(assignment, text.slice(end, end + 40)))
    ) {
      ASSIGNMENT.lastIndex = phraseEnd ?? end;
      spans.push([start, ASSIGNMENT.lastIndex]);
    }
  }
  return spans;
}

function readValue(text: string, position: number): { span: Span; isQuoted: boolean } | undefined {
  QUOTED.lastIndex = STRING_PREFIX.test(text.slice(position, position + 2)) ? position + 1 : position;
  const quoted = QUOTED.exec(text);
  if (quoted) {
    const quote = quoted[1]?.length ?? 1;
    return { span: [quoted.index + quote, QUOTED.lastIndex - quote], isQuoted: true };
  }
  // A line that was cut off has lost its closing quote.
  const start = /["']/.test(text.charAt(position)) ? position + 1 : position;
  UNQUOTED.lastIndex = start;
  const length = lengthWithoutPunctuation(UNQUOTED.exec(text)?.[0] ?? "");
  return length > 0 ? { span: [start, start + length], isQuoted: false } : undefined;
}

/** `password: userPassword` and `PASSWORD_KEY = "db_password"` name a secret, and hold none. */
function isAnotherName(value: string): boolean {
  const isName = /^(?!my|super|top)(?:[a-z_][A-Za-z_.-]+|[A-Z_]+)\d?$/.test(value);
  return isName && /[a-z][A-Z]|_|^password\d$/.test(value) && kindOfName(value) !== undefined;
}

function isSecretString({ name, kind, value }: Assignment): boolean {
  if (isAnotherName(value) || ORDINARY_WORD.test(value) || FORM_TEXT.test(value)) return false;
  if (kind === "doubtful")
    return looksLikePassword(value, true) || (name === "pwd" && /^[a-z]{6,}$/.test(value));
  if (kind !== "password")
    return isGeneratedSecret(name, kind, value) || (kind === "token" && /^[a-z]{16,}$/.test(value));
  // The quote closed a string, as in `"password: " + typed + "\n"`.
  if (/^[\s,)+]|^\\n/.test(value)) return false;
  const isMessage = /^[A-Z][a-z]* |\bpassword\b.* | .*\bpassword\b|^[\u2e80-\ud7ff]/.test(value);
  return value.length > 2 && (isVariableName(name) || !isMessage);
}

function isSecretWord({ name, kind, operator, value }: Assignment, after: string): boolean {
  const isSetting = operator === "=" && isVariableName(name);
  if (isAnotherName(value) || ORDINARY_WORD.test(value) || isCode(value, isSetting && kind === "password"))
    return false;
  // Go prints "--- PASS: TestName".
  if (/^pass$/i.test(name) && operator !== "=") return false;
  if (kind === "doubtful") return looksLikePassword(value, true);
  if (kind !== "password") return isGeneratedSecret(name, kind, value);
  if (value.length < (operator === "=" ? 3 : 4)) return false;
  if (isSetting || !/^[A-Za-z_-]+$/.test(value)) return true;

  // A plain word could as well be a variable, a type or the start of a sentence.
  if (operator === "=") return !/^[,)]/.test(after);
  if (!/^\S*:\**\s/.test(operator)) return false;
  const endsLine = /^[ \t]*(?:$|[\r\n#]|\\n)/.test(after);
  if (isVariableName(name)) return endsLine || (value.length > 7 && !/^[;(]/.test(after));
  return endsLine && /^[a-z-]+$/.test(value) && !/^secret$/i.test(name);
}

function isCode(value: string, isPasswordSetting: boolean): boolean {
  if (!CODE.test(value)) return false;
  // After `DB_PASSWORD=`, only a plain call or lookup is taken for code.
  if (isPasswordSetting)
    return /^[a-z_][\w.]*[([](?:$|["']|\w*[)\]]$)|^[a-z_][\w.]*\.\w*(?:pass|secret|pw|key)\w*$/i.test(value);
  // Generated secrets have brackets and dots too, but seldom a long word.
  if (/[a-z]{6}|^(?:self|this)\./.test(value) && value.length < 80) return true;
  return !value.split(/[(<[{.]/).some(looksGenerated);
}

function isGeneratedSecret(name: string, kind: SecretKind, value: string): boolean {
  if (/\[.{1,40}\][{+*]/.test(value)) return false; // A regular expression that describes one.
  if (isLongAndRandom(value)) return true;
  if (kind === "key")
    return (
      value.length >= 16 && looksGenerated(value) && partsOf(value).length > 4 && !/[:/].*[:.]/.test(value)
    );
  return (
    looksGenerated(value) ||
    /^\d{16,}$/.test(value) ||
    (isVariableName(name) && /^(?=.*[a-z])[^\sA-Z_<[/]{8,}$/.test(value))
  );
}
