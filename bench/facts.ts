import { readdirSync, readFileSync } from "node:fs";
import { resolve } from "node:path";
import { gunzipSync } from "node:zlib";

/** A line of the folder's one `.jsonl` file: a fact from before the compaction that ends the session. */
export interface Fact {
  /** The transcript is `SESSION.jsonl.gz`, in the same folder. */
  session: string;
  question: string;
  /** What an agent that has forgotten the fact might type. */
  query: string;
  /** A short span of the session. */
  answer: string;
}

/** A real Claude Code session, up to its last compaction. */
export interface CompactedSession {
  id: string;
  transcript: string;
  /** The host's summary, which the transcript does not hold. */
  summary: string;
  facts: Fact[];
}

const linesOf = (text: string) => text.split("\n").filter((line) => line.trim());
const normalised = (text: string) => text.toLowerCase().replace(/\s+/g, " ").trim();

/** Letter case and runs of white space are ignored. A paraphrase does not count. */
export function countHeld(text: string, spans: string[]): number {
  const whole = normalised(text);
  return spans.filter((span) => whole.includes(normalised(span))).length;
}

export function readSessions(folder: string | undefined): CompactedSession[] {
  if (!folder) {
    console.log("  skipped: give --probes FOLDER");
    return [];
  }
  const path = (name = "") => resolve(process.env.INIT_CWD ?? ".", folder, name);
  const list = readdirSync(path()).find((name) => name.endsWith(".jsonl"));
  const all = linesOf(readFileSync(path(list), "utf8")).map((line) => JSON.parse(line) as Fact);
  return [...new Set(all.map(({ session }) => session))].map((id) => {
    const rows = linesOf(gunzipSync(readFileSync(path(`${id}.jsonl.gz`))).toString());
    const last = rows.findLastIndex((row) => JSON.parse(row).isCompactSummary);
    if (last < 0) throw new Error(`${id} has no compaction's summary`);
    const content: string | { text?: string }[] = JSON.parse(rows[last] as string).message.content;
    return {
      id,
      transcript: `${rows.slice(0, last).join("\n")}\n`,
      summary: typeof content === "string" ? content : content.map(({ text }) => text).join("\n"),
      facts: all.filter(({ session }) => session === id),
    };
  });
}
