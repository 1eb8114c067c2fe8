// The stand-in for a model that lets every example run offline. Like a real one, it knows only its request.
import { appendFileSync } from "node:fs";

export const TASK: string = [
  "Migrate all 60 tables to the schema in db/schema/v2.sql. Never drop a column. 表名不要改。",
  "Report to dba@example.com and http://localhost:3000/status. Connect with DB_PASSWORD=tr0ub4dor-99",
].join(" ");

export function migrate({ table }: { table: number }): string {
  return `table ${table} migrated${table === 7 ? ", but skipped 3 rows with a null id" : ""}`;
}

export interface Request {
  /** The whole conversation. */
  text: string;
  /** What has been added since the model last spoke. */
  latest: string;
}

export interface Reply {
  inputTokens: number;
  text: string;
  calls: Array<{ id: string; name: string; input: Record<string, unknown> }>;
}

/**
 * Migrates two tables a step, in parallel. It saves a handoff only when it has been asked three times. That handoff
 * leaves out the skipped rows, and at the end it searches for them.
 */
export function respond(request: Request): Reply {
  const { text, latest } = request;
  // Only this context's own results fill it. Those that a record quotes are indented.
  const migrated = [...text.matchAll(/(?<! {2})table (\d+) migrated/g)].map(([, table]) => Number(table));
  const done = Math.max(Number(/Tables 1 to (\d+) are done/.exec(text)?.[1] ?? 0), ...migrated);
  const call = (name: string, input: Record<string, unknown>) => ({ id: crypto.randomUUID(), name, input });
  const reply: Reply = { inputTokens: 20_000 + 3000 * migrated.length, text: "", calls: [] };

  if (text.split("Please save it").length > 3 && !text.includes("Handoff saved")) {
    reply.calls = [call("save_handoff", { handoff: handoffAfter(done) })];
  } else if (done < 60) {
    reply.calls = [done + 1, done + 2].map((table) => call("migrate", { table }));
  } else if (!latest.includes("Recall:")) {
    reply.calls = [call("recall", { query: "skipped rows" })];
  } else {
    const found = /table (\d+) migrated, but (skipped [\w ]+)/.exec(latest);
    reply.text = `All 60 tables are migrated.${found ? ` Table ${found[1]} ${found[2]}.` : ""}`;
  }

  const note = /\[context-guardian\].{0,110}/.exec(latest)?.[0];
  if (note) console.log(`        ${note}…`);
  const actions = reply.calls.map(({ name, input }) => `${name}(${input.table ?? "…"})`);
  console.log(`${String(reply.inputTokens).padStart(7)} ${actions.join(" ") || "(answers)"}`);
  const log = process.env.EXAMPLE_REQUESTS;
  if (log) appendFileSync(log, `${JSON.stringify({ ...request, reply, pid: process.pid })}\n`);
  return reply;
}

function handoffAfter(done: number): string {
  const files = Array.from(
    { length: done },
    (_, i) => `- db/migrations/2024_${i + 1}_move_to_v2.sql ran, 索引已重建, row counts match`,
  );
  return [
    `Tables 1 to ${done} are done, with every column kept.`,
    `Next action: go on with table ${done + 1}.`,
    ...files,
  ].join("\n");
}

export function requestOf(messages: Array<{ isModel: boolean; text: string }>): Request {
  const texts = messages.map(({ text }) => text);
  const latest = texts.slice(messages.findLastIndex(({ isModel }) => isModel) + 1);
  return { text: texts.join("\n"), latest: latest.join("\n") };
}
