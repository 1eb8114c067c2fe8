import { partsOf } from "./values.ts";

/**
 * What a name says of its value. A `password` is chosen by a person, so it can be any word. A `token` is
 * generated. A `key` is often no secret at all.
 */
export type SecretKind = "password" | "token" | "key";

const ENDING = /(?:_(?:base|prod|production|staging|dev|test|live|old|new|value|confirmation|b|v|\d+))+$/;
const PASSWORD =
  /(?:password|passwd|passphrase|secret|secret_?key|(?:^|_)pwd|(?:db|pg|sql|redis|mongo|smtp|mail|ftp|ssh|admin|root|user|auth|proxy|store|key|default)_?(?:pass|pw))$/;
const TOKEN =
  /(?:token|credentials?|(?:api|access|account|private|signing|encryption|master|license|auth|app)_?key)$/;
const KEY = /_(?:key|pass|salt|auth)$|^pass$/;
/** These look generated and are public, or are only cursors. */
const NO_SECRET =
  /(?:public|pub|publishable|sort|cache|primary|foreign|partition|idempotency|object|row|page|next|continuation)_(?:key|token)$/;
const SWITCH = /^(?:use|requires?|show|allow|has|is|enable|disable|skip|ask|forgot)_/;

export function kindOfName(name: string): SecretKind | undefined {
  const words = partsOf(name).join("_").toLowerCase().replace(ENDING, "");
  if (NO_SECRET.test(words) || SWITCH.test(words)) return undefined;
  if (PASSWORD.test(words)) return "password";
  if (TOKEN.test(words)) return "token";
  return KEY.test(words) ? "key" : undefined;
}
