import { appendFileSync, existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { PLUGIN } from "../e2e/rig/process.ts";
import { createSandbox, type Sandbox } from "../e2e/rig/sandbox.ts";
import { use } from "../packages/hooks/src/hosts/claude-code/fixtures/rows.ts";
import { type Figure, ratio } from "./figure.ts";
import { emptyNode, peakMemory, type Run, race } from "./processes.ts";
import { stepRows, writeTranscript } from "./transcript.ts";

/** Node's arguments, as the plugin's hooks start it. */
export const HOOK: string[] = [join(PLUGIN, "dist/context-guardian.cjs"), "hook"];

/** The plugin's hook at a step that has nothing to say. Each run is a new step, so the state is written too. */
function quietStep(box: Sandbox, session: string, megabytes: number): Run {
  const transcript = writeTranscript(join(box.root, `${session}.jsonl`), megabytes);
  let used = 30_000;
  const run: Run = {
    args: HOOK,
    before() {
      const call = use("Bash", { command: "npm test" }, "ok\n".repeat(300));
      appendFileSync(transcript, stepRows(call, used++));
      run.stdin = JSON.stringify({
        hook_event_name: "PostToolBatch",
        session_id: session,
        transcript_path: transcript,
        cwd: box.project,
        model: "claude-sonnet-4-6",
        context_window: { context_window_size: 200_000 },
        tool_calls: [call],
      });
    },
  };
  return run;
}

/** As the plugin's hooks file runs it, with the allowance used up. */
function behindCheck(box: Sandbox): Run {
  const step = quietStep(box, "checked", 0.1);
  const run: Run = {
    program: "/bin/sh",
    args: [join(PLUGIN, "dist/check.sh"), "hook"],
    before() {
      step.before?.();
      run.stdin = step.stdin;
      rmSync(join(box.state, "sessions/checked/main/allowance"), { force: true });
    },
  };
  return run;
}

export async function hook(): Promise<Figure[]> {
  const box = createSandbox();
  try {
    const runs = {
      empty: emptyNode(box),
      checked: behindCheck(box),
      small: quietStep(box, "small", 0.1),
      large: quietStep(box, "large", 200),
    };
    const { empty, checked, small, large } = race(box, runs, 100);
    const memory = { small: peakMemory(box, runs.small), large: peakMemory(box, runs.large) };
    // A hook that fails is quick too.
    if (existsSync(join(box.state, "errors.log"))) throw new Error("The hook logged errors");
    return [
      ratio("a step that the shell check hands to Node", checked, ["an empty Node script", empty], 2),
      ratio("the hook called directly", small, ["an empty Node script", empty], 2),
      ratio("with a 200 MB transcript", large, ["a small one", small], 1.1),
      {
        name: "its extra memory",
        measured: `${(memory.large - memory.small).toFixed(1)} MB`,
        baseline: `a small one, ${memory.small.toFixed(0)} MB`,
        target: "at most 10 MB",
        met: memory.large - memory.small <= 10,
      },
    ];
  } finally {
    await box.dispose();
  }
}
