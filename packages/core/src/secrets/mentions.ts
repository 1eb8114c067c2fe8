import { isVariableName, kindOfName, startOfName } from "./names.ts";
import { readValue, type Value } from "./read-value.ts";
import type { Span } from "./span.ts";
import { isDescription, looksLikePassword, looksLikeToken } from "./values.ts";

const PASSWORD_ABROAD =
  "passwort|kennwort|wachtwoord|contraseña|senha|mot de passe|[Пп]ароль|密[码碼]|口令|パスワード|비밀번호";
const TOKEN_ABROAD = "密[钥鑰]|令牌|トークン|토큰";
/** The end of a secret's name, in English or in another language. */
const NAME = new RegExp(
  `(${PASSWORD_ABROAD})|(${TOKEN_ABROAD}|(?:api|access|secret|license) key)|(?:pass(?:word|wd|phrase)?|pw|secret|token|key)(?![\\w-])`,
  "gi",
);

/** These say that the value comes next: "is", "for staging was", `是`, or a `value` field after a `name` field. */
const STATES_VALUE =
  /(?: (?:for|of|on)(?: [\w.@'-]{1,40}){1,3}?)?(?: (?:is|was)(?: now| still| just)?:?|'s| ?[:：=](?!\/\/)) {0,3}(?:\*\*)?| ?(?:[是为為は]|[改设]置?[成为]|[는은])[:：]? ?|["']?,?\s{1,40}"?value"?(?:: ?|=)/y;
/** These often come before a value, and often do not: a space, "to", a table's bar, a call's next argument. */
const MAY_PRECEDE_VALUE = /["'], ?(?=["'][^\n"']{1,200}["']\))|\((?=["'])| (?:\|\|?|\?\?|to|--body) | /y;
/** These keys look generated, and are no secret. */
const HARMLESS_KEY =
  /\b(?:public|host|cache|sort|primary|foreign|partition|idempotency|object|row|map|s3) $/i;
const CHANGES = /\b(?:(?:re)?set|changed?|updated?) [\w' -]{0,40}$/i;

/**
 * Finds the secrets that follow their name with no assignment, as in "the password is hunter2!x" or
 * `setenv("API_KEY", "…")`. Any word could stand there, so the value must look like a secret too.
 */
export function findMentionedSecrets(text: string): Span[] {
  const spans: Span[] = [];
  for (let match = NAME.exec(text); match; match = NAME.exec(text)) {
    const [ending, foreignPassword, token] = match;
    const stated = read(STATES_VALUE, text, NAME.lastIndex)?.[0];
    // An assignment to an English name has been judged as one.
    if (stated && !foreignPassword && !token && /^ ?[:：=]/.test(stated)) continue;
    const link = stated ?? read(MAY_PRECEDE_VALUE, text, NAME.lastIndex)?.[0];
    if (!link) continue;

    const name = startOfName(text, match.index) + ending;
    const before = text.slice(Math.max(0, match.index - 50), match.index);
    const isPlainKey = /^key$/i.test(name) && /\b(?:is|was)\b/.test(link) && !HARMLESS_KEY.test(before);
    const kind =
      foreignPassword || name === "pw" ? "password" : token || isPlainKey ? "token" : kindOfName(name);
    if (kind !== "password" && kind !== "token") continue;
    const found = readValue(text, NAME.lastIndex + link.length, NAME);
    if (!found) continue;
    // "The secret is …" is a figure of speech, and the name of a stored secret often follows the word.
    const isPassword = kind === "password" && !/^(?:\w*[a-z_])?[Ss]ecret$/.test(name);
    const isExpected =
      !!stated ||
      (link === " to " && CHANGES.test(before)) ||
      (!!found.quote && (isVariableName(name) || /(?:#|\bset_?)$/.test(before)));
    const { start, end, value } = found;
    const isSecret =
      looksLikeToken(value) ||
      (isPassword && (looksLikePassword(value, isExpected) || (!!stated && isQuotedPhrase(found))));
    if (isSecret) spans.push([start, end]);
  }
  return spans;
}

/** `my password is "open sesame"`, but not `the password is "too short"`. Backticks hold code. */
function isQuotedPhrase({ value, quote }: Value): boolean {
  return !!quote && quote !== "`" && /^[a-z]{2,}(?: [a-z]{2,})*$/.test(value) && !isDescription(value);
}

function read(pattern: RegExp, text: string, position: number): RegExpExecArray | null {
  pattern.lastIndex = position;
  return pattern.exec(text);
}
