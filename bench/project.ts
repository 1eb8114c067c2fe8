import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { CLI, ROOT } from "../e2e/rig/process.ts";
import { createSandbox, type Sandbox } from "../e2e/rig/sandbox.ts";
import { hashOf } from "../packages/core/src/hash.ts";
import { idOf, type Line } from "../packages/core/src/journal/line.ts";
import { claudeCode } from "../packages/hooks/src/hosts/claude-code/host.ts";
import { journalOf } from "../packages/hooks/src/pipeline/journal.ts";
import { nodeSystem } from "../packages/hooks/src/state/node-system.ts";
import { openContext } from "../packages/hooks/src/state/open-context.ts";
import { type Figure, ratio } from "./figure.ts";
import { emptyNode, peakMemory, type Run, race, runNode } from "./processes.ts";

/** About the mean of ten real sessions that each filled a 200k window. */
const SESSION = { entries: 200, characters: 1000 };
const QUERY = "why was the handoff not restored after compaction";

/** Our own source: code and prose in which the query's words are common, which is the slow case for an index. */
function sourceText(): string {
  const folder = join(ROOT, "packages/hooks/src");
  return readdirSync(folder, { recursive: true, encoding: "utf8" })
    .filter((name) => name.endsWith(".ts"))
    .map((name) => readFileSync(join(folder, name), "utf8"))
    .join("\n");
}

async function storeSession(box: Sandbox, text: string, number: number): Promise<void> {
  const session = `session-${number}`;
  const lines = Array.from({ length: SESSION.entries }, (_, step): Line => {
    const own = `${session} ${step}`;
    const start = Number.parseInt(hashOf(own), 36) % (text.length - SESSION.characters);
    const shared = {
      at: Date.now(),
      text: `${hashOf(own)} ${text.slice(start, start + SESSION.characters)}`,
    };
    if (step % 10 === 0) return { ...shared, id: idOf("prompt", own), kind: "prompt", author: "user" };
    if (step % 3 === 0) return { ...shared, id: idOf("reply", own), kind: "reply", author: "agent" };
    return { ...shared, id: idOf("command", own), kind: "command", author: "tool", command: `show ${step}` };
  });
  const address = {
    session,
    cwd: box.project,
    transcript: box.write(join(box.root, `${session}.jsonl`), ""),
  };
  await journalOf(await openContext(nodeSystem(box.env), claudeCode, address)).append(async () => lines);
}

/** `recall --project` over many stored sessions. */
export async function project(count: number): Promise<Figure[]> {
  const box = createSandbox();
  try {
    const text = sourceText();
    for (let number = 0; number < count; number++) await storeSession(box, text, number);
    const search: Run = { args: [CLI, "recall", "--project", QUERY] };
    const timed = () => {
      const start = performance.now();
      if (runNode(box, search).length < 4000)
        throw new Error("The search found too little to be worth timing");
      return performance.now() - start;
    };
    const first = timed();
    const times = race(box, { empty: emptyNode(box), search }, 7);
    const memory = peakMemory(box, search);
    await storeSession(box, text, count);
    const afterNew = timed();
    const cache = join(box.state, "cache");
    const bytes = readdirSync(cache, { recursive: true, encoding: "utf8" }).reduce(
      (sum, name) => sum + statSync(join(cache, name)).size,
      0,
    );
    const stored = (count * SESSION.entries * SESSION.characters) / 1e6;
    return [
      {
        ...ratio(`a search of ${count} sessions`, times.search, ["an empty Node script", times.empty]),
        target: "at most a second",
        met: times.search <= 1000,
      },
      {
        name: "its peak memory",
        measured: `${Math.round(memory)} MB`,
        baseline: `${stored} MB of text`,
        target: "at most 250 MB",
        met: memory <= 250,
      },
      ratio("a search after one more session", afterNew, ["one before it", times.search], 2),
      ratio("the first search, which builds the index", first, ["a later one", times.search]),
      {
        name: "the index on disk",
        measured: `${Math.round(bytes / 1e6)} MB`,
        baseline: `${stored} MB of text`,
      },
    ];
  } finally {
    await box.dispose();
  }
}
