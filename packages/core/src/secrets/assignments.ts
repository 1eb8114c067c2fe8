import { isVariableName, kindOfName, type SecretKind, startOfName } from "./names.ts";
import { endOfPassphrase } from "./passphrases.ts";
import { readValue } from "./read-value.ts";
import type { Span } from "./span.ts";
import {
  CODE,
  isLongAndRandom,
  isOrdinaryWord,
  looksGenerated,
  looksLikePassword,
  partsOf,
} from "./values.ts";

/** A name that may promise a secret, from its telling word up to its value: `PASSWORD=`, `key": `, `token: str = `. */
const ASSIGNMENT =
  /((?:pass|pw|secret|token|key|credential|salt|auth|mnemonic|_pat)[\w-]{0,24})((?:\\?["'`]|\*\*)?\]?(?::? &?(?:str|string)\??(?= = ["']))?[ \t]{0,20}(?::[=-]|=>|=(?![=~])|:(?![:?])(?:\*\*)?|：)[ \t]{0,20})/gi;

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
    const kind = isUser ? undefined : (kindOfName(name) ?? kindOfKeyFile(text, nameStart, name));
    const found = kind && readValue(text, ASSIGNMENT.lastIndex, ASSIGNMENT);
    if (!found || isNameOfStoredSecret(name, found.value)) continue;
    const { start, end, value } = found;
    const assignment = { name, kind, operator, value };
    const phraseEnd =
      kind === "password" && !found.quote && !isOrdinaryWord(assignment.value)
        ? endOfPassphrase(text, nameStart, name, start)
        : undefined;
    if (
      phraseEnd ||
      (found.quote ? isSecretString(assignment) : isSecretWord(assignment, text.slice(end, end + 40)))
    ) {
      ASSIGNMENT.lastIndex = phraseEnd ?? end;
      spans.push([start, ASSIGNMENT.lastIndex]);
    }
  }
  return spans;
}

/** A Kubernetes secret names each value after its file, as in `tls.key`. */
function kindOfKeyFile(text: string, nameStart: number, name: string): SecretKind | undefined {
  if (name !== "key" || text[nameStart - 1] !== ".") return undefined;
  const stem = startOfName(text, nameStart - 1);
  return /(?:tls|ssl|server|client|ca|private|secret|api|master|signing)$/.test(stem) ? "token" : undefined;
}

/** A secret manager's names are paths, as in `DB_SECRET=prod/shop/db`. */
function isNameOfStoredSecret(name: string, value: string): boolean {
  const isPath = /^[a-z][\w-]{0,30}(?:\/[\w-]{1,40}){1,8}$/.test(value);
  return isPath && /secret$/i.test(name) && !value.split("/").some(looksGenerated) && !isLongAndRandom(value);
}

/** `password: userPassword` and `PASSWORD_KEY = "db_password"` name a secret, and hold none. */
function isAnotherName(value: string): boolean {
  const isName = /^(?!my|super|top)(?:[a-z_][A-Za-z_.-]+|[A-Z_]+)\d?$/.test(value);
  return isName && /[a-z][A-Z]|_|^password\d$/.test(value) && kindOfName(value) !== undefined;
}

function isSecretString({ name, kind, value }: Assignment): boolean {
  if (isAnotherName(value) || isOrdinaryWord(value) || FORM_TEXT.test(value)) return false;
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
  if (isAnotherName(value) || isOrdinaryWord(value) || isCode(value, isSetting && kind === "password"))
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
