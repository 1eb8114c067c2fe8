import { join } from "node:path";
import { CLI } from "../e2e/rig/process.ts";
import { createSandbox } from "../e2e/rig/sandbox.ts";
import { type CompactedSession, countHeld } from "./facts.ts";
import type { Figure } from "./figure.ts";
import { runNode } from "./processes.ts";

/** How many facts of real sessions one search gets back after a compaction. */
export async function probes(sessions: CompactedSession[]): Promise<Figure[]> {
  if (!sessions.length) return [];
  const held = { all: 0, summary: 0, query: 0, question: 0 };
  const box = createSandbox();
  try {
    for (const { id, transcript, summary, facts } of sessions) {
      const file = box.write(join(box.root, `${id}.jsonl`), transcript);
      const payload = {
        hook_event_name: "SessionStart",
        source: "compact",
        session_id: id,
        transcript_path: file,
        cwd: box.project,
      };
      runNode(box, { args: [CLI, "hook"], stdin: JSON.stringify(payload) });
      const search = (words: string) => runNode(box, { args: [CLI, "recall", "--session", id, "--", words] });
      for (const { answer, query, question } of facts) {
        held.all++;
        held.summary += countHeld(summary, [answer]);
        held.query += countHeld(search(query), [answer]);
        held.question += countHeld(search(question), [answer]);
      }
    }
  } finally {
    await box.dispose();
  }

  const figure = (name: string, count: number, percent?: number): Figure => ({
    name,
    measured: `${count} of ${held.all}`,
    baseline: `the host's summary alone, ${held.summary}`,
    target: percent ? `at least ${percent}%` : "more than the baseline",
    met: percent ? 100 * count >= percent * held.all : count > held.summary,
  });
  return [
    figure("facts in one search by the query", held.query, 80),
    figure("facts in one search by the question", held.question),
  ];
}
