import { MASK } from "./span.ts";

/** What stood in `text` where `masked` has a mask. This works for a caller's own mask too. */
export function maskedValues(text: string, masked: string): string[] {
  const [first = "", ...kept] = masked.split(MASK);
  if (!text.startsWith(first)) return [];
  const values: string[] = [];
  let position = first.length;
  for (const [i, after] of kept.entries()) {
    const end = i === kept.length - 1 ? text.length - after.length : text.indexOf(after, position + 1);
    if (end <= position) break;
    values.push(text.slice(position, end));
    position = end + after.length;
  }
  return values.filter((value) => !value.includes(MASK));
}

/** False for a password such as `postgres`, `shop_dev` or `123456`, which has other meanings wherever else it stands. */
export function isDistinctive(value: string): boolean {
  if (value.length < 6) return false;
  if (/^\d+$/.test(value)) return value.length >= 8;
  const isWords = /^(?:\p{Lu}?\p{Ll}+|\p{Lu}+)(?:[-_. /](?:\p{Lu}?\p{Ll}+|\p{Lu}+))*$/u.test(value);
  if (!isWords || /[bcdfghj-np-tv-xz]{6}/i.test(value)) return true;
  // No common word or name is this long, and a passphrase is.
  return value.length >= (value.split(/[-_. /]/).length === 2 ? 24 : 16);
}
