import { spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { appendFileSync, existsSync, readFileSync, statSync, symlinkSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { isDue, kindOfNote } from "@context-guardian/core/internal";
import { PLUGIN } from "../e2e/rig/process.ts";
import { createSandbox, type Sandbox } from "../e2e/rig/sandbox.ts";
import { lines } from "../packages/hooks/src/hosts/claude-code/fixtures/rows.ts";
import { answerTo } from "../packages/hooks/src/hosts/fixtures/answer.ts";
import {
  PLAYED_HOSTS,
  type Played,
  type PlayedHost,
} from "../packages/hooks/src/hosts/shared/quiet-step/fixtures/hosts.ts";
import { nodeSystem } from "../packages/hooks/src/state/node-system.ts";
import { type Climb, firstStepIn } from "./climbs.ts";
import { type Figure, mean, ratio } from "./figure.ts";
import { emptyNode, runNode } from "./processes.ts";

const LINE = '  const total = items.reduce((sum, { price }) => sum + price, 0); // in "cents"\n';
const textOf = (length: number) => LINE.repeat(length / LINE.length + 1).slice(0, length);

interface Times {
  toolSteps: number[];
  /** A response without tools, which costs two hooks: the end of the turn, and the next prompt. */
  turns: number[];
  emptyNode: number[];
  late: number;
  compared: number;
}

/** Plays recorded climbs to the command lines of each host's hooks file, from their start to the heads-up. */
export async function quiet(climbs: Climb[]): Promise<Figure[]> {
  const figures: Figure[] = [];
  for (const [name, host] of climbs.length ? Object.entries(PLAYED_HOSTS) : []) {
    const usual = await playAll(host, climbs, 0);
    const large = await playAll(
      host,
      climbs.filter((_, i) => i % 4 === 0),
      200,
    );
    const figure = (what: string, times: Times, steps: number[]) =>
      ratio(
        `${name}, mean of ${steps.length} ${what}`,
        mean(steps),
        ["an empty Node script", mean(times.emptyNode)],
        0.6,
      );
    figures.push(
      figure("steps", usual, [...usual.toolSteps, ...usual.turns]),
      figure("tool steps", usual, usual.toolSteps),
      figure("steps after 200 MB", large, [...large.toolSteps, ...large.turns]),
      {
        name: `${name}, reminders that came late`,
        measured: `${usual.late} of ${usual.compared}`,
        baseline: "the same hook without the check",
        target: "none",
        met: usual.late === 0,
      },
    );
  }
  return figures;
}

async function playAll(host: PlayedHost, climbs: Climb[], megabytes: number): Promise<Times> {
  const box = createSandbox();
  try {
    symlinkSync(PLUGIN, join(box.root, "plugin"));
    const transcript = box.write(join(box.root, "transcript.jsonl"), "");
    while (statSync(transcript).size < megabytes * 1e6) {
      const { before, after } = host.step({ used: 1000, output: 10, results: [textOf(20_000)] });
      appendFileSync(transcript, lines([before, after]));
    }
    const { size } = statSync(transcript);
    const times: Times = { toolSteps: [], turns: [], emptyNode: [], late: 0, compared: 0 };
    for (const climb of climbs) {
      truncateSync(transcript, size);
      await playClimb({ box, host, transcript, times, isLarge: megabytes > 0 }, climb);
    }
    // A hook that fails is quick too.
    if (existsSync(join(box.state, "errors.log"))) throw new Error("The hook logged errors");
    return times;
  } finally {
    await box.dispose();
  }
}

interface Stage {
  box: Sandbox;
  host: PlayedHost;
  transcript: string;
  times: Times;
  isLarge: boolean;
}

async function playClimb({ box, host, transcript, times, isLarge }: Stage, climb: Climb): Promise<void> {
  const env = {
    ...box.env,
    CONTEXT_GUARDIAN_LIMIT: `${climb.compactsAt}`,
    CLAUDE_PLUGIN_ROOT: PLUGIN,
    PLUGIN_ROOT: PLUGIN,
  };
  const unchecked = nodeSystem({ ...env, CONTEXT_GUARDIAN_HOME: join(box.root, "unchecked") });
  const { hooks } = JSON.parse(readFileSync(join(PLUGIN, host.manifest), "utf8"));
  const common = { session_id: randomUUID(), transcript_path: transcript, cwd: box.project };
  const heard = new Set<unknown>();

  const play = async (event: keyof PlayedHost["events"], { before, payloads, after }: Played) => {
    appendFileSync(transcript, lines(before));
    const payload = { ...common, hook_event_name: host.events[event], ...payloads[0] };
    const command = hooks[host.events[event]][0].hooks[0].command.replaceAll(
      /\$\{extensionPath\}/g,
      box.root,
    );
    const [input, start] = [JSON.stringify(payload), performance.now()];
    const { stdout } = spawnSync(host.shell, ["-c", command], {
      env,
      input,
      cwd: box.project,
      encoding: "utf8",
    });
    const took = performance.now() - start;

    heard.add(kindIn(stdout ? JSON.parse(stdout) : undefined));
    const expected = isLarge ? undefined : kindIn(await answerTo(unchecked, host.hook, payload));
    if (expected && expected !== "again") {
      times.compared++;
      if (!heard.has(expected)) times.late++;
    }
    appendFileSync(transcript, lines(after));
    return took;
  };

  const headsUp = firstStepIn(climb, (state) => state !== "normal") ?? climb.steps.length;
  // The heads-up takes a first checkpoint, which has a benchmark of its own for 200 MB.
  const end = isLarge ? headsUp : (firstStepIn(climb, isDue) ?? climb.steps.length) + 1;
  await play("prompt", host.prompt("Go on with the task."));
  for (const [i, [used, output, characters, calledTool]] of climb.steps.slice(0, end).entries()) {
    const played = host.step({ used, output, results: calledTool ? [textOf(characters)] : [] });
    const took = calledTool
      ? await play("step", played)
      : (await play("stop", played)) + (await play("prompt", host.prompt(textOf(characters))));
    if (i <= headsUp) times[calledTool ? "toolSteps" : "turns"].push(took);
    if (i % 10) continue;
    const [script, start] = [emptyNode(box), performance.now()];
    runNode(box, script);
    times.emptyNode.push(performance.now() - start);
  }
}

function kindIn(answer: unknown): string | undefined {
  const { hookSpecificOutput } = (answer ?? {}) as { hookSpecificOutput?: { additionalContext?: string } };
  return kindOfNote(hookSpecificOutput?.additionalContext ?? "");
}
