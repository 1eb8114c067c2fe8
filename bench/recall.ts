import { readFileSync } from "node:fs";
import { join } from "node:path";
import { CLI, ROOT } from "../e2e/rig/process.ts";
import { createSandbox } from "../e2e/rig/sandbox.ts";
import { lines, prompt, use } from "../packages/hooks/src/hosts/claude-code/fixtures/rows.ts";
import { type Figure, ratio } from "./figure.ts";
import { emptyNode, type Run, race, runNode } from "./processes.ts";
import { stepRows } from "./transcript.ts";

/** About the mean journal of ten real sessions that each filled a 200k window. */
const USUAL_CHARACTERS = 200_000;
const OUTPUT_CHARACTERS = 1200;
const QUERY = "why was the handoff not restored after compaction";

export async function recall(): Promise<Figure[]> {
  // Real prose, in which the query's words are common. Text that repeats a few words would be quicker to search.
  const manual = ["commands", "config", "reminders", "record", "run", "workflows", "library"]
    .map((page) => readFileSync(join(ROOT, `docs/reference/${page}.md`), "utf8"))
    .join("\n");
  const box = createSandbox();
  try {
    const search = (id: string, characters: number): Run => {
      const steps = Array.from({ length: characters / OUTPUT_CHARACTERS }, (_, step) => {
        const start = (step * OUTPUT_CHARACTERS) % (manual.length - OUTPUT_CHARACTERS);
        const call = use(
          "Bash",
          { command: `manual --part ${step}` },
          manual.slice(start, start + OUTPUT_CHARACTERS),
        );
        return (step % 10 ? "" : lines([prompt(`Read on from part ${step}.`)])) + stepRows(call, 20_000);
      });
      const transcript_path = box.write(join(box.root, `${id}.jsonl`), steps.join(""));
      const stdin = JSON.stringify({
        hook_event_name: "PreCompact",
        session_id: id,
        transcript_path,
        cwd: box.project,
      });
      runNode(box, { args: [CLI, "hook"], stdin });
      const run = { args: [CLI, "recall", "--session", id, QUERY] };
      if (runNode(box, run).length < 4000) throw new Error("The search found too little to be worth timing");
      return run;
    };
    const runs = {
      empty: emptyNode(box),
      usual: search("usual", USUAL_CHARACTERS),
      large: search("large", 10 * USUAL_CHARACTERS),
    };
    const times = race(box, runs, 15);
    return [
      ratio("a search of a 200 KB journal", times.usual, ["an empty Node script", times.empty], 5),
      ratio("a search of 2 MB", times.large, ["200 KB", times.usual], 10),
    ];
  } finally {
    await box.dispose();
  }
}
