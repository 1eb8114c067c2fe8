import { appendFileSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { CLI } from "../e2e/rig/process.ts";
import { createSandbox } from "../e2e/rig/sandbox.ts";
import { type Figure, ratio } from "./figure.ts";
import { peakMemory, type Run, race, runNode } from "./processes.ts";
import { writeTranscript } from "./transcript.ts";

const PARSE_ROWS = `
const input = require("fs").createReadStream(process.argv[2]);
require("readline").createInterface({ input }).on("line", (line) => JSON.parse(line));`;

export async function checkpoint(): Promise<Figure[]> {
  const box = createSandbox();
  try {
    const session = (id: string, megabytes: number) => {
      const transcript = writeTranscript(join(box.root, `${id}.jsonl`), megabytes);
      const stdin = JSON.stringify({
        hook_event_name: "SessionStart",
        session_id: id,
        transcript_path: transcript,
        cwd: box.project,
      });
      runNode(box, { args: [CLI, "hook"], stdin });
      const args = [CLI, "checkpoint", "--quiet", "--session", id];
      const first: Run = {
        args,
        before: () => rmSync(join(box.state, "sessions", id, "main"), { force: true, recursive: true }),
      };
      return { transcript, args, first };
    };
    const [large, small] = [session("large", 200), session("small", 0.1)];
    const parse = { args: [box.write(join(box.root, "parse.cjs"), PARSE_ROWS), large.transcript] };
    const times = race(box, { parse, first: large.first }, 5);
    const memory = peakMemory(box, large.first);

    const added = () => readFileSync(writeTranscript(small.transcript, 0.1));
    const next = { args: large.args, before: () => appendFileSync(large.transcript, added()) };
    const later = race(box, { next, alone: small.first }, 9);
    return [
      ratio("a first checkpoint of 200 MB", times.first, ["parsing its rows", times.parse], 4),
      {
        name: "its memory",
        measured: `${memory.toFixed(0)} MB`,
        baseline: "none",
        target: "under 200 MB",
        met: memory < 200,
      },
      ratio("the next, with 0.1 MB new", later.next, ["a checkpoint of that 0.1 MB alone", later.alone], 1.5),
    ];
  } finally {
    await box.dispose();
  }
}
