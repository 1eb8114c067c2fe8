import { partsOf } from "./values.ts";

/**
 * What a name says of its value. A `password` is chosen by a person, so it can be any word. A `token` is
 * generated. A `key` is often no secret at all. A `doubtful` name may hold a password, but more often holds a
 * message, a folder or another name.
 */
export type SecretKind = "password" | "token" | "key" | "doubtful";

const ENDING = /(?:_(?:base|prod|production|staging|dev|test|live|old|new|value|confirmation|b|v|\d+))+$/;
const PASSWORD =
  /(?:password|passwd|passphrase|mnemonic|requirepass|secret|secret_?key|(?:^|_)pwd|(?:db|pg|sql|redis|mongo|smtp|mail|ftp|ssh|admin|root|user|auth|proxy|store|key|default)_?(?:pass|pw))$/;
const TOKEN =
  /(?:token|credentials?|(?:hub|gh|lab|azure|ado|devops)_pat|key_data|(?:api|access|account|private|signing|encryption|master|license|auth|app)_?key)$/;
const KEY = /_(?:key|pass|salt|auth)$|^(?:pass|auth)$/;
/** These look generated and are public, or are only cursors. */
const NO_SECRET =
  /(?:public|pub|publishable|sort|cache|primary|foreign|partition|idempotency|object|row|page|next|continuation)_(?:key|token)$/;
const SWITCH = /^(?:use|requires?|show|allow|has|is|enable|disable|skip|ask|forgot)_/;
/** `pwd` is also the working directory. Only connection strings spell it `Pwd`. */
const DOUBTFUL =
  /^(?:reset|change|update|confirm|invalid|wrong|bad|err|error|msg|label|existing|image_pull|tls)_|^pwd$/;

export function kindOfName(name: string): SecretKind | undefined {
  const words = partsOf(name).join("_").toLowerCase().replace(ENDING, "");
  if (NO_SECRET.test(words) || SWITCH.test(words)) return undefined;
  if (PASSWORD.test(words)) return DOUBTFUL.test(words) && name !== "Pwd" ? "doubtful" : "password";
  if (TOKEN.test(words)) return "token";
  return KEY.test(words) ? "key" : undefined;
}

export const isVariableName = (name: string): boolean => /^[A-Z][A-Z\d_]*$/.test(name);

/** The part of a name that stands before `end`. */
export function startOfName(text: string, end: number): string {
  let start = end;
  while (start > end - 60 && /[\w-]/.test(text.charAt(start - 1))) start--;
  return text.slice(start, end);
}
