import { MASK } from "./span.ts";

/** `$TOKEN`, `${{ secrets.X }}`, `%TOKEN%`, `%s`, `{token}`, `<token>`: the secret is somewhere else. */
const REFERENCE =
  /^\\?\$(?:[({]|[A-Za-z_]+$|[A-Z_][A-Z\d_]*\b|env:|\d$)|^%(?:\w+%|[a-z]$|\()|^#?\{(?:\{|[\w.]*(?:![rs])?\}?$|[\w.]+[([])|^<.*>$|^<[\w%=-]+$|\$\{/;
/** What people write in a secret's place. */
const PLACEHOLDER =
  /^(?:[\W_]*|x+|your[\w -]*|my[_-]?(?:api[_-]?key|token)|pass(?:word|wd)?|pwd?|secret|token|\W*(?:redacted|hidden)\W*)$|\.\.\.$|…|\*{3}|x{8}/i;
const PATH =
  /^(?:~|\.{1,2})[/\\]|^[A-Za-z]:\\|^(?:\/[a-z_.][a-z\d_.-]*)(?:\/|$)|^\/Users\/|^[\w./-]+\.(?:pem|key|json|txt|p12)$|^[\w.-]+\/[\w./-]+\.[a-z]{1,4}(?::\d+)*$|^id_(?:rsa|e)\w*$/;
/** A type is capitalised words, as in `Base64EncodedX509Certificate`. */
const DATE_OR_TYPE = /^\d{4}-\d\d-\d\dT|^(?=.{0,60}[a-z]{5})(?:[A-Z][a-z]{2,12}\d{0,3}|[A-Z]\d{1,3}){3,8}$/;
const URL = /^[a-z][a-z\d+]*:\/\/|^arn:/;

/** True for a variable, a placeholder or a mask. */
export function isStandIn(value: string): boolean {
  return value.includes(MASK) || REFERENCE.test(value) || PLACEHOLDER.test(value);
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
  return /^[A-Za-z][a-z]+$/.test(part) && /[aeiouy]/i.test(part) && !/[^aeiouy]{4}/i.test(part);
}
