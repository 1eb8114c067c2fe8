import { basename, join } from "node:path";
import { formatCount, tokensInText } from "@context-guardian/core/internal";
import { CLI } from "../e2e/rig/process.ts";
import { createSandbox, type Sandbox } from "../e2e/rig/sandbox.ts";
import { claudeFormat } from "../packages/hooks/src/hosts/claude-code/rows/index.ts";
import { type CompactedSession, countHeld } from "./facts.ts";
import { type Figure, mean, ratio } from "./figure.ts";
import { emptyNode, type Run, race, runNode } from "./processes.ts";

/** In characters. The third is the default at a limit of 167,000 tokens. */
const SIZES = [10_000, 20_000, 38_000, 60_000];
const DEFAULT_SIZE = 38_000;
const PROMPT_START = 30;

/** What the record alone holds of real sessions, with no summary and no search, and how long it takes to write. */
export async function record(sessions: CompactedSession[]): Promise<Figure[]> {
  if (!sessions.length) return [];
  const box = createSandbox();
  try {
    const files = sessions.map(({ id, transcript }) => box.write(join(box.root, `${id}.jsonl`), transcript));
    const held = (texts: string[], spansOf: (session: CompactedSession) => string[]) => {
      const spans = sessions.map(spansOf);
      const count = texts.reduce((sum, text, i) => sum + countHeld(text, spans[i] ?? []), 0);
      return { count, all: spans.flat().length };
    };
    const answers = ({ facts }: CompactedSession) => facts.map(({ answer }) => answer);
    const inSummary = held(
      sessions.map(({ summary }) => summary),
      answers,
    ).count;

    const figures = SIZES.flatMap((size): Figure[] => {
      const records = files.map((file) =>
        runNode(box, { args: [CLI, "checkpoint", "--transcript", file, "--size", `${tokensInText(size)}`] }),
      );
      const { count, all } = held(records, answers);
      const facts = {
        name: `facts in a record of up to ${formatCount(size)} characters`,
        measured: `${count} of ${all}, in ${formatCount(mean(records.map(({ length }) => length)))} on average`,
        baseline: `the host's summary, ${inSummary}`,
      };
      if (size !== DEFAULT_SIZE) return [facts];
      // Facts that an agent had lost come with no question, and are the harder set.
      const percent = sessions[0]?.facts[0]?.question ? 90 : 85;
      const marks = held(records, promptsAndEdits);
      return [
        { ...facts, target: `at least ${percent}%`, met: 100 * count >= percent * all },
        {
          name: "starts of prompts and names of edited files in it",
          measured: `${marks.count}`,
          baseline: `${marks.all} in the transcripts`,
          target: "all",
          met: marks.count === marks.all,
        },
      ];
    });

    const all = box.write(join(box.root, "all.jsonl"), sessions.map(({ transcript }) => transcript).join(""));
    const runs = { empty: emptyNode(box), one: restore(box, files[0] as string), all: restore(box, all) };
    const times = race(box, runs, 7);
    return [
      ...figures,
      ratio("restoring from the first session's journal", times.one, ["an empty Node script", times.empty]),
      ratio(`from one journal of all ${sessions.length}`, times.all, ["the first", times.one]),
    ];
  } finally {
    await box.dispose();
  }
}

function promptsAndEdits({ transcript }: CompactedSession): string[] {
  const read = claudeFormat(false).forwards("");
  const activities = transcript.split("\n").flatMap((row) => (row ? read(JSON.parse(row)) : []));
  const failed = new Set(activities.flatMap((each) => (each.type === "result" && each.error ? each.id : [])));
  const spans = activities.flatMap((each) => {
    if (each.type === "prompt") return each.text.trim().slice(0, PROMPT_START);
    return each.type === "call" && !failed.has(each.id)
      ? (each.call.edits ?? []).map((path) => basename(path))
      : [];
  });
  return [...new Set(spans)];
}

/** The hook after a compaction. A prompt comes between two, or the second would be taken for the same one. */
function restore(box: Sandbox, transcript_path: string): Run {
  const hook = (event: object, ...options: string[]): Run => ({
    args: [CLI, "hook", ...options],
    stdin: JSON.stringify({
      session_id: basename(transcript_path, ".jsonl"),
      transcript_path,
      cwd: box.project,
      ...event,
    }),
  });
  const before = () => void runNode(box, hook({ hook_event_name: "UserPromptSubmit", prompt: "Go on." }));
  const run = { ...hook({ hook_event_name: "SessionStart", source: "compact" }, "--part", "1"), before };
  for (const _ of [1, 2]) {
    before();
    if (!runNode(box, run).includes("Part 1 of"))
      throw new Error("The hook restored too little to be worth timing");
  }
  return run;
}
