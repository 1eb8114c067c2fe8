// A secret value must be recognised when it comes again, without being stored.
import * as z from "zod/mini";
import { sha256Of } from "../hash.ts";

export function fingerprintSchema() {
  return z.object({
    length: z.number(),
    /** Sixteen bits of the value's first characters, and of all of it, so that few places in a text need hashing. */
    start: z.number(),
    whole: z.number(),
    salt: z.string(),
    hash: z.string(),
  });
}

export type Fingerprint = z.infer<ReturnType<typeof fingerprintSchema>>;

/** A shorter value stands in too many places by chance. */
export const SHORTEST_VALUE = 4;

function bitsAt(text: string, at: number, length = SHORTEST_VALUE): number {
  let bits = 0;
  for (let i = at; i < at + length; i++) bits = Math.imul(bits ^ text.charCodeAt(i), 0x9e3779b1);
  return bits >>> 16;
}

function matches({ length, whole, salt, hash }: Fingerprint, text: string, at = 0): boolean {
  return bitsAt(text, at, length) === whole && sha256Of(salt + text.slice(at, at + length)).startsWith(hash);
}

/** `known`, and a fingerprint for each of `values` that it lacks. */
export function withFingerprints(known: Fingerprint[], values: string[]): Fingerprint[] {
  const isKnown = (value: string) =>
    known.some((each) => each.length === value.length && matches(each, value));
  const added = [...new Set(values)].filter((value) => value.length >= SHORTEST_VALUE && !isKnown(value));
  return known.concat(
    added.map((value) => {
      const salt = Math.random().toString(36).slice(2);
      return {
        length: value.length,
        start: bitsAt(value, 0),
        whole: bitsAt(value, 0, value.length),
        salt,
        hash: sha256Of(salt + value).slice(0, 16),
      };
    }),
  );
}

/** Returns a function that puts `replacement` wherever a text holds one of the values. It reads the text once. */
export function valueReplacer(fingerprints: Fingerprint[], replacement: string): (text: string) => string {
  if (!fingerprints.length) return (text) => text;
  const byStart: Array<Fingerprint[] | undefined> = new Array(2 ** 16);
  for (const each of fingerprints.toSorted((one, other) => other.length - one.length))
    byStart[each.start] = [...(byStart[each.start] ?? []), each];
  return (text) => {
    let [result, done] = ["", 0];
    for (let at = 0; at + SHORTEST_VALUE <= text.length; at = Math.max(at + 1, done)) {
      const found = byStart[bitsAt(text, at)]?.find((each) => matches(each, text, at));
      if (found) [result, done] = [result + text.slice(done, at) + replacement, at + found.length];
    }
    return result + text.slice(done);
  };
}

/** The fingerprints of both lists, each once. */
export function mergeFingerprints(known: Fingerprint[], others: Fingerprint[]): Fingerprint[] {
  const hashes = new Set(known.map(({ hash }) => hash));
  return known.concat(others.filter(({ hash }) => !hashes.has(hash)));
}
