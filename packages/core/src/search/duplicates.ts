import { textOf } from "./passages.ts";
import type { Match } from "./rank.ts";
import { wordsOf } from "./terms.ts";

/** The latest of some passages that say nearly the same, and the ids of the other entries that they are in. */
export interface DistinctMatch extends Match {
  similar: string[];
}

/** The share of their words that two passages must have in common. */
const SAME = 0.85;

/** The first `most` matches that differ, in the order given. */
export function withoutDuplicates(matches: Match[], most: number): DistinctMatch[] {
  const groups: { words: Set<string>; key: string; members: Match[] }[] = [];
  for (const match of matches) {
    // A user's request and an agent's copy of it are different facts. So are a match and a lesser one.
    const key = `${match.entry.author} ${match.entry.failed} ${match.terms.toSorted()}`;
    const rivals = groups.filter((group) => group.key === key);
    if (rivals.length === 0 && groups.length === most) continue;
    const words = wordSetOf(match);
    const group = rivals.find((rival) => overlap(rival.words, words) >= SAME);
    if (group) group.members.push(match);
    else if (groups.length < most) groups.push({ words, key, members: [match] });
  }
  return groups.map(({ members }) => {
    const [latest, ...earlier] = members.sort((one, other) => other.position - one.position) as [
      Match,
      ...Match[],
    ];
    const ids = new Set(earlier.map(({ entry }) => entry.id));
    ids.delete(latest.entry.id);
    return { ...latest, similar: [...ids] };
  });
}

function wordSetOf(match: Match): Set<string> {
  const { kind, command = "" } = match.entry;
  const text = (textOf(match).trim() || command).toLowerCase();
  // Two runs of a command differ in their timings.
  return new Set(
    wordsOf(kind === "command" ? text.replace(/\b\d[\d.:]* ?m?s\b|\d\d:\d\d:[\d.]+/g, "") : text),
  );
}

function overlap(one: Set<string>, other: Set<string>): number {
  let shared = 0;
  for (const word of one) if (other.has(word)) shared++;
  return shared / (one.size + other.size - shared);
}
