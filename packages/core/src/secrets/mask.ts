import { printable } from "../text.ts";
import { findAssignedSecrets } from "./assignments.ts";
import { findMentionedSecrets } from "./mentions.ts";
import { findPrivateKeys } from "./private-keys.ts";
import { findSecretsByShape } from "./shapes.ts";
import { MASK, type Span } from "./span.ts";

export { MASK, type Span };

/** Replaces the secrets in a text. */
export type Mask = (text: string) => string | Promise<string>;

/** Masks the common shapes of keys, tokens and passwords. It needs nothing of its runtime. */
export function maskCommonSecrets(given: string): string {
  const text = asShown(given);
  return maskSpans(text, findCommonSecrets(text));
}

/** A colour code can stand between a secret and its name, and is dropped when the text is shown. */
export function asShown(text: string): string {
  return text.split("\r\n").map(printable).join("\r\n");
}

export function findCommonSecrets(text: string): Span[] {
  return [findSecretsByShape, findPrivateKeys, findAssignedSecrets, findMentionedSecrets].flatMap((find) =>
    find(text),
  );
}

/**
 * Every rule reads the original text, and spans that overlap become one mask. If one rule ran on the output
 * of another, it could miss the rest of a secret that the first had cut in half.
 */
export function maskSpans(text: string, spans: Span[]): string {
  let masked = "";
  let position = 0;
  for (const [start, end] of spans.sort(([one], [other]) => one - other)) {
    if (start >= position) masked += text.slice(position, start) + MASK;
    position = Math.max(position, end);
  }
  return masked + text.slice(position);
}
