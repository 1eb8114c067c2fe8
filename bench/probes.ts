import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { gunzipSync } from "node:zlib";
import { CLI } from "../e2e/rig/process.ts";
import { createSandbox, type Sandbox } from "../e2e/rig/sandbox.ts";
import type { Figure } from "./figure.ts";
import { runNode } from "./processes.ts";

/** One line of `probes.jsonl`: a fact from before the compaction that ends the session. */
interface Probe {
  /** The transcript is `SESSION.jsonl.gz`, in the same folder. */
  session: string;
  question: string;
  /** What an agent that has forgotten the fact might type. */
  query: string;
  /** A short span of the session. */
  answer: string;
}

const linesOf = (text: string) => text.split("\n").filter((line) => line.trim());
const normalised = (text: string) => text.toLowerCase().replace(/\s+/g, " ");

/** How many facts of real Claude Code sessions an agent has after a compaction, and how many it can get back. */
export async function probes(folder: string | undefined): Promise<Figure[]> {
  if (!folder) {
    console.log("  skipped: give --probes FOLDER");
    return [];
  }
  const path = (name: string) => resolve(process.env.INIT_CWD ?? ".", folder, name);
  const all = linesOf(readFileSync(path("probes.jsonl"), "utf8")).map((line) => JSON.parse(line) as Probe);
  const held = { summary: 0, record: 0, query: 0, question: 0 };
  const box = createSandbox();
  try {
    for (const session of new Set(all.map((probe) => probe.session))) {
      const { summary, record } = compact(
        box,
        session,
        gunzipSync(readFileSync(path(`${session}.jsonl.gz`))).toString(),
      );
      const search = (words: string) =>
        runNode(box, { args: [CLI, "recall", "--session", session, "--", words] });
      for (const { answer, query, question } of all.filter((probe) => probe.session === session)) {
        const holds = (text: string) => Number(normalised(text).includes(normalised(answer)));
        held.summary += holds(summary);
        held.record += holds(`${summary}\n${record}`);
        held.query += holds(search(query));
        held.question += holds(search(question));
      }
    }
  } finally {
    await box.dispose();
  }

  const figure = (name: string, count: number, percent?: number): Figure => ({
    name,
    measured: `${count} of ${all.length}`,
    baseline: `the host's summary alone, ${held.summary}`,
    target: percent ? `at least ${percent}%` : "more than the baseline",
    met: percent ? 100 * count >= percent * all.length : count > held.summary,
  });
  return [
    figure("facts in the summary and the record", held.record, 60),
    figure("facts in one search by the query", held.query, 87),
    figure("facts in one search by the question", held.question),
  ];
}

/** Has the built hook answer the session's last compaction. It never sees that compaction's summary. */
function compact(box: Sandbox, session: string, transcript: string): { summary: string; record: string } {
  const rows = linesOf(transcript);
  const last = rows.findLastIndex((row) => JSON.parse(row).isCompactSummary);
  if (last < 0) throw new Error(`${session} has no compaction's summary`);
  const content: string | { text?: string }[] = JSON.parse(rows[last] as string).message.content;
  const stdin = JSON.stringify({
    hook_event_name: "SessionStart",
    source: "compact",
    session_id: session,
    transcript_path: box.write(join(box.root, `${session}.jsonl`), `${rows.slice(0, last).join("\n")}\n`),
    cwd: box.project,
  });
  return {
    summary: typeof content === "string" ? content : content.map(({ text }) => text).join("\n"),
    record: JSON.parse(runNode(box, { args: [CLI, "hook"], stdin })).hookSpecificOutput.additionalContext,
  };
}
