// How the state folder grows with the work, and how long `forget` takes in it.
import { randomUUID } from "node:crypto";
import { appendFileSync, cpSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { CLI } from "../e2e/rig/process.ts";
import { createSandbox, type Sandbox } from "../e2e/rig/sandbox.ts";
import { boundary, lines, prompt, use } from "../packages/hooks/src/hosts/claude-code/fixtures/rows.ts";
import { type Figure, ratio } from "./figure.ts";
import { emptyNode, race, runNode } from "./processes.ts";
import { stepRows } from "./transcript.ts";

/** Characters of commands and output: a usual session's, and a context's in a session that compacts often. */
const WORK = { session: 350_000, context: 20_000 };
const OUTPUT = "ok - the cart adds up, and rounds to the nearest cent\n".repeat(18);

function sessionIn(box: Sandbox) {
  const id = randomUUID();
  const transcript_path = box.write(join(box.root, `${id}.jsonl`), "");
  const hook = (hook_event_name: string, fields = {}) =>
    runNode(box, {
      args: [CLI, "hook"],
      stdin: JSON.stringify({
        hook_event_name,
        session_id: id,
        transcript_path,
        cwd: box.project,
        ...fields,
      }),
    });
  return {
    id,
    hook,
    work(text: string, characters: number) {
      const step = (i: number) => stepRows(use("Bash", { command: `npm test -- ${i}` }, OUTPUT), 20_000);
      const steps = Array.from({ length: characters / 1000 }, (_, i) => step(i));
      appendFileSync(transcript_path, lines([prompt(text)]) + steps.join(""));
    },
    compact() {
      appendFileSync(transcript_path, lines([{ ...boundary(), timestamp: new Date().toISOString() }]));
      hook("SessionStart", { source: "compact" });
    },
  };
}

function megabytesStored(box: Sandbox): number {
  const folder = join(box.state, "sessions");
  const stats = readdirSync(folder, { recursive: true, encoding: "utf8" }).map((name) =>
    statSync(join(folder, name)),
  );
  return stats.reduce((sum, stat) => sum + (stat.isFile() ? stat.size : 0), 0) / 1e6;
}

/** Does a piece of work `count` times, and then three times as often again. */
function growth(box: Sandbox, what: string, count: number, work: (i: number) => void): Figure {
  let done = 0;
  const [few, many] = [count, count * 4].map((until) => {
    while (done < until) work(done++);
    return megabytesStored(box);
  }) as [number, number];
  return {
    name: `disk use of ${count * 4} ${what}`,
    measured: `${(many / few).toFixed(2)}x (${many.toFixed(1)} MB)`,
    baseline: `${count}, ${few.toFixed(1)} MB`,
    target: "at most 5x",
    met: many / few <= 5,
  };
}

function timeForget(box: Sandbox, where: string): Figure[] {
  const promptIds = runNode(box, { args: [CLI, "checkpoint"] }).match(/(?<=\()p\w{7}(?=\))/g) ?? [];
  const entry = { args: [] as string[], before: () => (entry.args = [CLI, "forget", promptIds.pop() ?? ""]) };
  const text = {
    args: [CLI, "forget", "--text"],
    stdin: "",
    before: () => (text.stdin = `Piece ${promptIds.length}:`),
  };
  const times = race(box, { node: emptyNode(box), entry, text }, 3);
  return [
    ratio(`forget ID, ${where}`, times.entry, ["an empty Node script", times.node]),
    ratio(`forget --text, ${where}`, times.text, ["an empty Node script", times.node]),
  ];
}

function chain(box: Sandbox): Figure[] {
  const figure = growth(box, "sessions that continue each other", 12, (i) => {
    const opening = i ? runNode(box, { args: [CLI, "resume"] }) : "";
    const session = sessionIn(box);
    session.hook("UserPromptSubmit", { prompt: opening });
    session.work(`Piece ${i}: mend the cart's total.`, WORK.session);
    session.compact();
    session.hook("SessionEnd");
  });
  return [figure, ...timeForget(box, "in that chain")];
}

function compactions(box: Sandbox): Figure[] {
  const session = sessionIn(box);
  const figure = growth(box, "compactions", 45, (i) => {
    session.hook("UserPromptSubmit", { prompt: "Go on." });
    session.work(`Piece ${i}: mend the cart's total.`, WORK.context);
    session.compact();
  });
  return [figure, ...timeForget(box, "in that session")];
}

function mistypedId(box: Sandbox): Figure[] {
  const session = sessionIn(box);
  session.work("Mend the cart's total.", WORK.session);
  session.hook("SessionEnd");
  const folder = join(box.state, "sessions", session.id);
  const stored = JSON.parse(readFileSync(join(folder, "session.json"), "utf8"));
  for (let i = 1; i < 2000; i++) {
    cpSync(folder, `${folder}-${i}`, { recursive: true });
    box.write(`${folder}-${i}/session.json`, { ...stored, id: `${session.id}-${i}` });
  }
  const mistyped = { program: "sh", args: ["-c", '! "$0" "$1" forget p0000000', process.execPath, CLI] };
  const times = race(box, { node: emptyNode(box), mistyped }, 3);
  return [
    ratio("forget with a mistyped id, among 2,000 sessions", times.mistyped, [
      "an empty Node script",
      times.node,
    ]),
  ];
}

export async function storage(): Promise<Figure[]> {
  const figures: Figure[] = [];
  for (const measure of [chain, compactions, mistypedId]) {
    const box = createSandbox();
    try {
      figures.push(...measure(box));
    } finally {
      await box.dispose();
    }
  }
  return figures;
}
