import { sha256 } from "@noble/hashes/sha2";
import { bytesToHex } from "@noble/hashes/utils";

// Stored ids and file names are made with these, so none may change.

/** Two 32-bit multiplicative hashes, of which the first is FNV-1a. They are no defence against forgery. */
function mix(text: string): [number, number] {
  let [one, other] = [0x811c9dc5, 0x9e3779b9];
  for (let i = 0; i < text.length; i++) {
    const code = text.charCodeAt(i);
    one = Math.imul(one ^ code, 0x01000193);
    other = Math.imul(other ^ code, 0x5bd1e995);
    other ^= other >>> 15;
  }
  return [one >>> 0, other >>> 12];
}

/** Seven characters, for an id. */
export function hashOf(text: string): string {
  const [one, other] = mix(text);
  return ((other * 2 ** 32 + one) % 36 ** 7).toString(36).padStart(7, "0");
}

/** A short hash and the length, to tell whether a text has changed. */
export function digestOf(text: string): string {
  return `${mix(text)[0].toString(36)}-${text.length.toString(36)}`;
}

/** In hexadecimal. For where two texts must never be confused, or the text must stay secret. */
export function sha256Of(text: string): string {
  return bytesToHex(sha256(text));
}
