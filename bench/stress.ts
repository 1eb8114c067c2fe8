import { appendFileSync, existsSync, readFileSync, watch } from "node:fs";
import { join } from "node:path";
import { parseSnapshot } from "@context-guardian/core/internal";
import { handoff } from "../e2e/rig/agent.ts";
import { type Running, start } from "../e2e/rig/process.ts";
import { createSandbox, type Sandbox } from "../e2e/rig/sandbox.ts";
import { lines, response, use } from "../packages/hooks/src/hosts/claude-code/fixtures/rows.ts";
import type { Figure } from "./figure.ts";
import { HOOK } from "./hook.ts";

const PROCESSES = 1000;
/** How many hooks each session runs at once: 32 in all, in three shared sessions and eight separate ones. */
const SESSIONS = [8, 8, 8, 1, 1, 1, 1, 1, 1, 1, 1];

const tally = {
  started: 0,
  killed: 0,
  locksLeft: 0,
  corrupt: 0,
  saves: 0,
  lost: 0,
  steps: 0,
  twice: 0,
  silent: 0,
};

/** One session, whose steps are parallel PostToolUse hooks. Every third step, one is killed as it writes. */
function session(box: Sandbox, id: string, width: number) {
  const transcript = box.write(join(box.root, `${id}.jsonl`), "");
  const dir = join(box.state, "sessions", id, "main");
  const text = (name: string) => (existsSync(join(dir, name)) ? readFileSync(join(dir, name), "utf8") : "");

  async function step(used: number, kill: boolean, hooks = width): Promise<string[]> {
    const uses = Array.from({ length: hooks }, () => use());
    appendFileSync(transcript, lines(response(used, uses)));
    const common = {
      hook_event_name: "PostToolUse",
      session_id: id,
      transcript_path: transcript,
      cwd: box.project,
    };
    const running = uses.map((call) =>
      start(box, process.execPath, HOOK, { stdin: JSON.stringify({ ...common, ...call }) }),
    );
    tally.started += hooks;
    const watcher = kill ? killAWriter(dir, running) : undefined;
    const outcomes = await Promise.all(running);
    watcher?.close();
    tally.killed += outcomes.filter(({ status }) => status === null).length;
    if (existsSync(join(dir, "snapshot.json.lock"))) tally.locksLeft++;
    try {
      parseSnapshot(text("snapshot.json"));
    } catch {
      tally.corrupt++;
    }
    return outcomes.map(({ stdout }) => stdout).filter((answer) => /is due|still due/.test(answer));
  }

  async function run(): Promise<void> {
    await step(20_000, false);
    for (let round = 0; tally.started < PROCESSES; round++) {
      const saving = round % 4 === 3;
      const content = handoff(`${id} ${round}`);
      if (saving) box.write(join(dir, "handoff-1.md"), content);
      const kill = round % 3 === 0;
      const reminders = await step(145_000 + round, kill);
      tally.steps++;
      if (reminders.length > 1) tally.twice++;
      if (!reminders.length && !saving && !kill) tally.silent++;
      if (!saving) continue;
      // The count falls, so that the next round crosses again. This step also follows up a save that was killed.
      await step(20_000, false);
      tally.saves++;
      if (text("saved.md") !== content) tally.lost++;
    }
  }
  return { run, step, dir };
}

/** A draft's name holds its writer's process id, and it exists only between the write and the rename. */
function killAWriter(dir: string, running: Running[]) {
  const watcher = watch(dir, (_, name) => {
    const writer = running.find(({ child }) => name?.includes(`.${child.pid}-`));
    if (writer?.child.kill("SIGKILL")) watcher.close();
  });
  return watcher;
}

/** What a lock adds to the next step when its holder has died, with or without having written its name. */
async function lockDelay(box: Sandbox): Promise<number> {
  const { step, dir } = session(box, "locked", 1);
  const timed = async () => {
    const began = performance.now();
    await step(20_000, false);
    return performance.now() - began;
  };
  const gone = start(box, process.execPath, ["--version"]);
  await gone;
  const times = [await timed()];
  for (const holder of [`${gone.child.pid}-x`, ""]) {
    box.write(join(dir, "snapshot.json.lock"), holder);
    times.push(await timed());
  }
  return Math.max(...times) - Math.min(...times);
}

export async function stress(): Promise<Figure[]> {
  const box = createSandbox();
  try {
    await Promise.all(SESSIONS.map((width, i) => session(box, `session-${i}`, width).run()));
    const load = `${tally.started} processes, ${tally.killed} killed as they wrote, ${tally.locksLeft} locks left behind`;
    const delay = await lockDelay(box);
    const none = (name: string, count: number, baseline: string) => ({
      name,
      measured: `${count}`,
      baseline,
      target: "0",
      met: !count,
    });
    return [
      none("corrupt snapshots", tally.corrupt, load),
      none("saved handoffs lost", tally.lost, `${tally.saves} saves`),
      none("steps reminded twice", tally.twice, `${tally.steps} steps`),
      none("steps with no kill that went unreminded", tally.silent, `${tally.steps} steps`),
      {
        name: "the longest wait for a dead process's lock",
        measured: `${delay.toFixed(0)} ms`,
        baseline: "a step with no lock",
        target: "at most 1,000 ms",
        met: delay <= 1000,
      },
    ];
  } finally {
    await box.dispose();
  }
}
