import { readdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { gunzipSync } from "node:zlib";
import { IN_PROCESS_HOSTS } from "../e2e/other-hosts/in-process.ts";
import { bash, handoff, type Move, play, save, work } from "../e2e/rig/agent.ts";
import { claude, connectModel } from "../e2e/rig/claude.ts";
import { cli } from "../e2e/rig/process.ts";
import { createSandbox, type Sandbox } from "../e2e/rig/sandbox.ts";
import { recordSize } from "../packages/core/src/machine/record-size.ts";
import { DEFAULT_POLICY } from "../packages/core/src/policy/policy.ts";
import { formatCount } from "../packages/core/src/text.ts";
import { tokensInText } from "../packages/core/src/tokens.ts";
import { type Figure, median } from "./figure.ts";

const ROUNDS = 20;
/** With outputs of 22,000 characters, a context then has about as much text as one of 167,000 tokens. */
const CLIMB = { steps: 5, callsInEach: 4 };
/** By this round the record has reached its full size. */
const FULL_FROM = 5;
const CLAUDE_CODE = { name: "claude-code", limit: 167_000, connect: connectModel, run: claude };

export async function instant(samples: string | undefined): Promise<Figure[]> {
  const figures: Figure[] = [];
  for (const host of [CLAUDE_CODE, ...IN_PROCESS_HOSTS]) figures.push(...(await rounds(host)));
  if (!samples) console.log("  the tokens saved are skipped: give --probes FOLDER");
  return samples ? [...figures, tokensSaved(resolve(process.env.INIT_CWD ?? ".", samples))] : figures;
}

/** One turn of the real host, through many instant compactions. */
async function rounds(host: typeof CLAUDE_CODE | (typeof IN_PROCESS_HOSTS)[number]): Promise<Figure[]> {
  const { name, limit, connect, run } = host;
  const box = createSandbox();
  try {
    box.env.CONTEXT_GUARDIAN_COMPACTION = "instant";
    const [ordinary, waits, sizes]: [number[], number[], number[]] = [[], [], []];
    const stamp = bash("echo ended at $(date +%s%3N)");
    // A real model takes longer over a response than the journal does over the handoff before it.
    const lastStamp = bash("sleep 0.5; echo ended at $(date +%s%3N)");
    const sinceStamp = (text: string) =>
      Date.now() - Number([...text.matchAll(/ended at (\d+)/g)].at(-1)?.[1]);
    const moves = Array.from({ length: ROUNDS }, (_, round): Move[] => [
      { tokens: 20_000, tools: [stamp] },
      ({ text }) => {
        ordinary.push(sinceStamp(text));
        return work(20_000);
      },
      ...climb(box, limit, round),
      work(Math.round(limit * 0.87)),
      save(Math.round(limit * 0.88), handoff(`ROUND ${round}`)),
      { tokens: name === "opencode" ? limit - 1000 : limit + 1000, tools: [lastStamp] },
      ({ text }) => {
        waits.push(sinceStamp(text));
        if (requests.every(({ kind }) => kind === "main") && text.includes(`Handoff ROUND ${round}`))
          sizes.push(text.length);
        // The requests so far would fill the memory.
        requests.length = 0;
        return work(20_000);
      },
    ]);
    const { requests } = await connect(box, play(moves.flat()));
    if (host !== CLAUDE_CODE) await cli(box, ["install", "--host", name, "--yes"]);
    await run(box, "Find out why the cart's total is wrong.");
    if (sizes.length !== ROUNDS) throw new Error(`${name}: not every compaction was instant`);

    const [full, largest] = [sizes[FULL_FROM - 1] ?? 0, Math.max(...sizes.slice(FULL_FROM))];
    return [
      {
        name: `${name}: from the last tool result to the request after an instant compaction`,
        measured: `${median(waits)} ms (median of ${ROUNDS}; at most ${Math.max(...waits)})`,
        baseline: `an ordinary step, ${median(ordinary)} ms`,
        target: "under 1,000 ms",
        met: median(waits) < 1000,
      },
      {
        name: `${name}: the largest conversation after rounds ${FULL_FROM + 1} to ${ROUNDS}`,
        measured: `${formatCount(largest)} characters`,
        baseline: `after round ${FULL_FROM}, ${formatCount(full)}`,
        target: "within 2%",
        met: largest <= full * 1.02,
      },
    ];
  } finally {
    await box.dispose();
  }
}

/** Steps that say and print a context's worth of text. */
function climb(box: Sandbox, limit: number, round: number): Move[] {
  return Array.from({ length: CLIMB.steps }, (_, step) => ({
    tokens: Math.round((limit * 0.6 * (step + 1)) / CLIMB.steps),
    text: `Case ${round}.${step} shows that the total is rounded before the discount.\n`.repeat(30),
    tools: Array.from({ length: CLIMB.callsInEach }, (_, call) => {
      const name = `${round}.${step}.${call}`;
      const lines = Array.from(
        { length: 450 },
        (_, i) => `ok ${i} the cart's total is right in case ${name}`,
      );
      return bash(`sort < "${box.write(`${name}.log`, lines.join("\n"))}"`);
    }),
  }));
}

/** From real Claude Code sessions that each end in a compaction: what the summariser read, and what it wrote. */
function tokensSaved(folder: string): Figure {
  const names = readdirSync(folder).filter((name) => name.endsWith(".jsonl.gz"));
  const compactions = names.map((name) => {
    const lines = gunzipSync(readFileSync(join(folder, name)))
      .toString()
      .trim()
      .split("\n");
    const rows = lines.map((line) => JSON.parse(line));
    const summary = rows.findLast((row) => row.isCompactSummary).message.content;
    const read: number = rows.findLast((row) => row.compactMetadata).compactMetadata.preTokens;
    return { read, written: tokensInText((summary[0]?.text ?? summary).length) };
  });
  const [read, written] = [
    median(compactions.map(({ read }) => read)),
    median(compactions.map(({ written }) => written)),
  ];
  const record = (cause: "instant" | "compaction") =>
    tokensInText(recordSize(DEFAULT_POLICY, CLAUDE_CODE.limit, cause));
  return {
    name: `tokens saved by one instant compaction, as the median of ${names.length} real summaries`,
    measured: `${formatCount(read)} read and ${formatCount(written)} written; the next context opens with at most ${formatCount(record("instant"))}`,
    baseline: `a summary and its record, at most ${formatCount(written + record("compaction"))}`,
  };
}
