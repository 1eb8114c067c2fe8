import { fork } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { cpSync, existsSync, readdirSync, readFileSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { CLI } from "../e2e/rig/process.ts";
import { createSandbox, type Sandbox } from "../e2e/rig/sandbox.ts";
import { type Figure, ratio } from "./figure.ts";
import { HOOK } from "./hook.ts";
import { type Run, race, runNode } from "./processes.ts";
import { writeTranscript } from "./transcript.ts";

const [FEW, MANY] = [50, 5000];
/** Sessions of the project that `sessions` is run in. All the others belong to one busy project. */
const OWN = 5;
const SPREAD = 29 * 24 * 60 * 60_000;

function hookRun(box: Sandbox, state: string, cwd: string, event: () => object): Run {
  const run: Run = {
    args: HOOK,
    env: { CONTEXT_GUARDIAN_HOME: state },
    before() {
      const transcript_path = join(box.root, "session.jsonl");
      run.stdin = JSON.stringify({ session_id: randomUUID(), transcript_path, cwd, ...event() });
    },
  };
  return run;
}

/** A state folder with copies of one real session, of ages up to 29 days, and no index. */
function storeWith(box: Sandbox, count: number, busy: string): string {
  const state = join(box.root, `state-${count}`);
  const end = hookRun(box, state, box.project, () => ({
    hook_event_name: "SessionEnd",
    session_id: "first",
  }));
  end.before?.();
  runNode(box, end);
  const first = join(state, "sessions/first");
  const session = JSON.parse(readFileSync(join(first, "session.json"), "utf8"));
  for (let i = 1; i < count; i++) {
    const [id, at] = [randomUUID(), Date.now() - (SPREAD * i) / count];
    const dir = join(state, "sessions", id);
    const place = i < OWN ? {} : { project: busy, repository: join(busy, ".git"), cwd: busy };
    cpSync(first, dir, { recursive: true });
    box.write(join(dir, "session.json"), { ...session, ...place, id, ended: { at, reason: "other" } });
    for (const name of readdirSync(dir, { recursive: true, encoding: "utf8" }))
      utimesSync(join(dir, name), at / 1000, at / 1000);
  }
  return state;
}

const TELL_CPU = `data:text/javascript,process.on("message", () => process.send(process.cpuUsage()))`;

/** The share of a core that `sessions --watch` takes for a minute in which nothing happens. */
async function idleShare(box: Sandbox, state: string, cwd: string): Promise<number> {
  const env = { ...box.env, CONTEXT_GUARDIAN_HOME: state };
  const child = fork(CLI, ["sessions", "--watch"], {
    cwd,
    env,
    execArgv: ["--import", TELL_CPU],
    silent: true,
  });
  const microsecondsAfter = async (seconds: number) => {
    await sleep(seconds * 1000);
    child.send("");
    const [{ user, system }] = await once(child, "message");
    return user + system;
  };
  try {
    await once(child.stdout?.resume() ?? child, "data");
    const before = await microsecondsAfter(20);
    return ((await microsecondsAfter(60)) - before) / 60e6;
  } finally {
    child.kill();
  }
}

export async function sessions(): Promise<Figure[]> {
  const box = createSandbox();
  try {
    writeTranscript(join(box.root, "session.jsonl"), 0.02);
    const busy = join(box.write(join(box.root, "busy/.git/HEAD"), ""), "../..");
    const [few, many] = [storeWith(box, FEW, busy), storeWith(box, MANY, busy)];
    const start = (source: string) => (state: string) =>
      hookRun(box, state, busy, () => ({ hook_event_name: "SessionStart", source }));
    const cases = {
      "a session's start": start("startup"),
      "a start after /clear": start("clear"),
      [`sessions, in a project with ${OWN}`]: (state: string): Run => ({
        args: [CLI, "sessions"],
        env: { CONTEXT_GUARDIAN_HOME: state },
      }),
    };
    const figures = Object.entries(cases).map(([name, runIn]) => {
      const times = race(box, { few: runIn(few), many: runIn(many) }, 15);
      return ratio(`${name}, with ${MANY} stored`, times.many, [`with ${FEW}`, times.few], 1.5);
    });
    const percent = 100 * (await idleShare(box, many, busy));
    figures.push({
      name: `sessions --watch at rest, in a project with ${MANY}`,
      measured: `${percent.toFixed(2)}% of a core`,
      baseline: "",
      target: "under 2%",
      met: percent < 2,
    });
    // A hook that fails is quick too, and so is one that has removed the sessions.
    if (existsSync(join(many, "errors.log"))) throw new Error("The hook logged errors");
    if (readdirSync(join(many, "sessions")).length < MANY) throw new Error("Sessions were removed");
    return figures;
  } finally {
    await box.dispose();
  }
}
