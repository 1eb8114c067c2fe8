import { MASK } from "./span.ts";

/** `$TOKEN`, `${{ secrets.X }}`, `%TOKEN%`, `%s`, `{token}`, `<token>`: the secret is somewhere else. */
const REFERENCE =
  /^\\?\$(?:[({]|[A-Za-z_]+$|[A-Z_][A-Z\d_]*\b|env:|\d$)|^%(?:\w+%|[a-z]$|\()|^#?\{(?:\{|[\w.]*(?:![rs])?\}?$|[\w.]+[([]|[a-z_.]+\})|^<.*>$|^<[\w%=-]+$|\$\{/;
/** What follows a name in a search for it, as in `sed 's/^password=//p'` and `grep 'token=[^&]*'`. */
const PATTERN =
  /^(?:([/|#])\1[a-zA-Z]{0,3}(?:;|$)|\/\{[a-z]+$|(?:\\?\()?(?:\.[*+]|\[\^|\[\[:|\[[a-zA0]-[fzFZ9]|\\[KSsw][*+.\\[])|\\\d\b)/;
/** What people write in a secret's place. */
const PLACEHOLDER =
  /^(?:[\W_]*|x+|your[\w -]*|my[_-]?(?:api[_-]?key|token)|pass(?:word|wd)?|pwd?|secret|token|\W*(?:redacted|hidden)\W*)$|\.\.\.$|…|\*{3}|x{8}/i;
const PATH =
  /^(?:~|\.{1,2})[/\\]|^[A-Za-z]:\\|^(?:\/[a-z_.][a-z\d_.-]*)(?:\/|$)|^\/Users\/|^[\w./-]+\.(?:pem|key|json|txt|p12)$|^[\w.-]+\/[\w./-]+\.[a-z]{1,4}(?::\d+)*$|^id_(?:rsa|e)\w*$/;
/** A type is capitalised words, as in `Base64EncodedX509Certificate`. */
const DATE_OR_TYPE = /^\d{4}-\d\d-\d\dT|^(?=.{0,60}[a-z]{5})(?:[A-Z][a-z]{2,12}\d{0,3}|[A-Z]\d{1,3}){3,8}$/;
const URL = /^[a-z][a-z\d+]*:\/\/|^arn:/;

/** A call, an index, a generic type, a member of an object, or an address. */
export const CODE: RegExp =
  /^[!&*]?[A-Za-z_][\w.:?>-]*!?[(<[{]|^[!&*]?[A-Za-z_]\w*(?:(?:\??\.|->|::)[A-Za-z_]\w*)+!?$|^[([]|^[&*!][A-Za-z_]+$/;
/** Words that follow such a name in code, in settings and in sentences about them. */
const ORDINARY_WORD =
  /^(?:true|false|yes|no|on|off|null|nil|none|undefined|empty|unset|(?:en|dis)abled|required|optional|missing|invalid|incorrect|expired|default|inherit|str|string|secret(?:str|string)|text|varchar|bytes|buffer|bool|boolean|number|u?int\d*(?:array)?|any|unknown|object|await|new|function|lambda|value|input|should|cannot|please|change|stored|contains|hash(?:ed)?|encrypted|plain(?:text)?|typed|entered)$/i;

/** How a password is hashed or checked. */
const METHOD =
  /^(?:argon2(?:id?|d)?|(?:[bs]|yes)crypt|(?:(?:pbkdf2|hmac|scram)[-_]?){0,2}(?:sha-?(?:1|256|384|512))?|md5|base64|aes-?(?:128|256)(?:-(?:gcm|cbc))?|[ehr]s(?:256|512)|oauth2?)$/i;
/** The choices for a setting, as in `osc7|osc99`. */
const CHOICES = /^[a-z]+\d{0,3}(?:\|[a-z]+\d{0,3})+$/;

export function isOrdinaryWord(value: string): boolean {
  return ORDINARY_WORD.test(value) || METHOD.test(value) || CHOICES.test(value);
}

/** True for a variable, a pattern, a placeholder or a mask. */
export function isStandIn(value: string): boolean {
  return value.includes(MASK) || REFERENCE.test(value) || PATTERN.test(value) || PLACEHOLDER.test(value);
}

/** True for a path or a URL, which says where a secret is kept. */
export function isLocation(value: string): boolean {
  // Base64 can start with a slash too.
  return (
    URL.test(value) || (PATH.test(value) && !(/^[A-Za-z\d/+]{32,}=*$/.test(value) && isScrambled(value)))
  );
}

/** The words and numbers of a name: `getS3Key` has `get`, `S`, `3` and `Key`. */
export function partsOf(name: string): string[] {
  return name.match(/[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+/g) ?? [];
}

/** Tells `a1B2c3D4` and `9f8e7d6c` from `Uint8Array`, `created_at` and `oauth2Token`. */
export function looksGenerated(value: string): boolean {
  if (value.length < 8 || /\s/.test(value) || !/[A-Za-z]/.test(value)) return false;
  if (DATE_OR_TYPE.test(value)) return false;
  const parts = partsOf(value);
  const numbers = parts.filter((part) => /\d/.test(part));
  return (
    numbers.length > 1 ||
    numbers.some((number) => number.length > 3) ||
    parts.some((part) => part.length > 18) ||
    isScrambled(value)
  );
}

/** Random letters change case far more often than words do. */
function isScrambled(value: string): boolean {
  const parts = partsOf(value);
  return parts.length > 5 && parts.join("").length / parts.length < 2.8;
}

/** A long run of mixed case that is no name in code: a name's parts are words, apart from an acronym or two. */
export function isLongAndRandom(value: string): boolean {
  if (!/^[\w+/=-]{20,}$/.test(value) || !/[a-z][A-Z]/.test(value)) return false;
  const parts = partsOf(value);
  const inWords = parts.filter(isPronounceable).join("").length;
  return inWords < parts.join("").length * 0.7;
}

function isPronounceable(part: string): boolean {
  // A long word, such as `subscription`, may have four consonants in a row.
  const tooMany = part.length > 7 ? /[^aeiouy]{5}/i : /[^aeiouy]{4}/i;
  return /^[A-Za-z][a-z]+$/.test(part) && /[aeiouy]/i.test(part) && !tooMany.test(part);
}

/** Names of algorithms, encodings and types, and words such as `12-character` and `2FA-protected`. */
const TECHNICAL_TERM =
  /^(?:base|sha|md|utf|aes|argon|[bs]crypt|pbkdf|rot|rsa|hmac|u?int|n?varchar|oauth|ascii|latin|iso|rfc|ed)[_-]?\d|^\d+\+?-?[a-z]{2,}$|^\d+(?:-\d+)?(?:-[a-z]+)+$|^v?\d+(?:\.\d+)+|-(?:[a-z]+ed|aware|only|safe|style)$|'s$/i;

/**
 * Tells `hunter2!x` from a word, a term or code. Where a value `isExpected`, as after "the password is", a digit
 * or a symbol is enough. Elsewhere it takes more, since `step2` and `field#2` can follow the word too.
 */
export function looksLikePassword(value: string, isExpected: boolean): boolean {
  if (!/^[!-~]{6,100}$/.test(value) || TECHNICAL_TERM.test(value) || isOrdinaryWord(value)) return false;
  if (CODE.test(value) && !/^[A-Za-z]+\d+\.[a-z]+$|\d!$/.test(value)) return false;
  // An option, an issue's number, markup, an e-mail address, a path, an assignment or the field's own name.
  if (/^[-*_<{\\]|^#\d|@[\w-]+\.\w|^[\w.-]+(?:[/=]|:\d)|^(?:new|old)?_?password\d$/i.test(value))
    return false;
  const [hasDigit, hasSymbol] = [/\d/.test(value), /[!@#$%^&*]\w|\d[!@#$%^&*]/.test(value)];
  if (isExpected) return hasDigit || hasSymbol;
  return /[a-z]/i.test(value) && ((hasSymbol && /\d./.test(value)) || /^[A-Z][a-z]+\d{3,}$/.test(value));
}

/** Long and generated, and not a name with numbers in it such as `deploy-2024-eu-west-1`. */
export function looksLikeToken(value: string): boolean {
  if (!/^[\w+/.~-]{16,}=*$/.test(value)) return false;
  return isLongAndRandom(value) || (/[A-Za-z\d]{12}/.test(value) && (value.match(/\d+/g) ?? []).length > 3);
}

/** The small words of a sentence or an expression, and what people say about passwords. */
const DESCRIBING_WORD =
  /\b(?:is|are|was|be|been|does|did|must|should|can|will|not|no|n't|to|of|in|on|at|as|by|for|from|with|and|or|but|if|unless|try|yield|then|when|same|too|still|here|now|see|ask|use|add|set|fix|check|keep|enter|please|works?|fails?|\w{3,}ed|wrong|right|valid|weak|strong|blank|empty|null|missing|invalid|incorrect|optional|plain\w*|hash|string|value|field|char\w*|user\w*|account|login|admin|database|pass(?:word|phrase)s?|secrets?)\b/i;

/** True for words that speak of a password, such as "must contain a digit", and so are not one. */
export function isDescription(words: string): boolean {
  return DESCRIBING_WORD.test(words) || isOrdinaryWord(words) || words === "correct";
}
