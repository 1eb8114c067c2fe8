import { hashOf } from "../hash.ts";
import { COMMAND_SHOWN, textOf } from "./passages.ts";
import type { SearchedEntry } from "./quote.ts";
import type { Match } from "./rank.ts";
import { wordsOf } from "./terms.ts";

/** The latest of some passages that say the same, and the ids of the other entries that they are in. */
export interface DistinctMatch extends Match {
  similar: string[];
}

/** Two runs of a command differ in these. */
const TIMINGS = /\b\d[\d.:]* ?m?s\b|\d\d:\d\d:[\d.]+/g;
const FAILURE = /fail|error|panic|not ok|[✗✕×●]/i;

/** The matches that differ, each in the place of the first that says the same. */
export function withoutDuplicates(matches: Match[]): DistinctMatch[] {
  const origins = new Map<SearchedEntry, string>();
  const groups = new Map<string, [Match, ...Match[]]>();
  for (const match of matches) {
    const origin = origins.get(match.entry) ?? originOf(match.entry);
    origins.set(match.entry, origin);
    const text = textOf(match);
    const key = `${origin}\n${wordsOf(match.entry.kind === "command" ? text.replace(TIMINGS, "") : text)}`;
    if (!groups.get(key)?.push(match)) groups.set(key, [match]);
  }
  return [...groups.values()].map((members) => {
    const [latest, ...earlier] = members.sort((one, other) => other.position - one.position);
    const ids = new Set(earlier.map(({ entry }) => entry.id));
    ids.delete(latest.entry.id);
    return { ...latest, similar: [...ids] };
  });
}

/** The same words are another fact from another author, from another command, or from a run with other failures. */
function originOf({ kind, author, failed, command = "", text }: SearchedEntry): string {
  const failures = kind === "command" ? text.split("\n").filter((line) => FAILURE.test(line)) : [];
  return `${author} ${failed} ${command.slice(0, COMMAND_SHOWN)} ${hashOf(failures.join("\n").replace(TIMINGS, ""))}`;
}
