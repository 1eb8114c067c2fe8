import { join } from "node:path";
import { CLI } from "../e2e/rig/process.ts";
import { createSandbox } from "../e2e/rig/sandbox.ts";
import { type Figure, ratio } from "./figure.ts";
import { HOOK } from "./hook.ts";
import { race, runNode } from "./processes.ts";
import { writeTranscript } from "./transcript.ts";

const SESSIONS = 50;
const MEGABYTES = 1.5;

const PARSE_ALL = `for (const path of process.argv.slice(1))
  for (const row of require("fs").readFileSync(path, "utf8").trim().split("\\n")) JSON.parse(row)`;

/** `history` on one task that has gone through many sessions, each taking over from the one before. */
export async function history(): Promise<Figure[]> {
  const box = createSandbox();
  try {
    const env = { CLAUDE_PID: `${process.pid}`, CONTEXT_GUARDIAN_AFTER_HANDOFF: "stop" };
    const transcripts = Array.from({ length: SESSIONS }, (_, i) => {
      const transcript_path = join(box.root, `${i}.jsonl`);
      const send = (event: object) => {
        const stdin = JSON.stringify({
          session_id: `session-${i}`,
          transcript_path,
          cwd: box.project,
          ...event,
        });
        runNode(box, { args: HOOK, stdin, env });
      };
      send({ hook_event_name: "SessionStart", source: i ? "clear" : "startup" });
      writeTranscript(transcript_path, MEGABYTES);
      send({ hook_event_name: "SessionEnd", reason: "clear" });
      return transcript_path;
    });
    const command = { args: [CLI, "history"] };
    if (!runNode(box, command).includes(`Context ${SESSIONS} `))
      throw new Error("The sessions form no chain");
    const times = race(box, { command, parse: { args: ["-e", PARSE_ALL, ...transcripts] } }, 5);
    const name = `history, on a chain of ${SESSIONS} sessions of ${MEGABYTES} MB`;
    return [ratio(name, times.command, ["parsing their JSON", times.parse])];
  } finally {
    await box.dispose();
  }
}
