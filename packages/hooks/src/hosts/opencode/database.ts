import { once } from "node:events";
import { closeSync, mkdtempSync, openSync, readFileSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { text } from "node:stream/consumers";
import { oneLine } from "@context-guardian/core/internal";
import * as z from "zod/mini";
import { startProgram } from "../../runtime/node/programs.ts";
import type { PastSessions } from "../../state/context.ts";
import type { Message } from "./api.ts";
import type { History } from "./history.ts";

const DEADLINE = 60_000;
/** The opencode that has loaded us need not be on PATH. */
const OPENCODE = basename(process.execPath).startsWith("opencode") ? process.execPath : "opencode";

const rowsSchema = z.array(z.object({ kind: z.string(), id: z.string(), data: z.string() }));

/**
 * Reads a session without opencode's API. Node 20 has no SQLite, so opencode runs the query. Its `export` command
 * will not do: that starts a whole instance, and leaves a lock on which the next start waits for a minute.
 * Undefined if opencode is not on PATH, or no longer has the session.
 */
export async function historyInDatabase(id: string, env: NodeJS.ProcessEnv): Promise<History | undefined> {
  if (!/^\w+$/.test(id)) return undefined;
  const output = await query(
    `select 'session' as kind, id, json_object('time', json_object('created', time_created), 'revert', json(revert)) as data, 0 as rank, 0 as at, '' as part from session where id = '${id}'
     union all select 'message', id, data, 1, time_created, '' from message where session_id = '${id}'
     union all select 'part', message_id, data, 2, 0, id from part where session_id = '${id}'
     order by rank, at, id, part`.replace(/\s+/g, " "),
    env,
  );
  let session: History["session"] | undefined;
  const messages = new Map<string, Message>();
  for (const row of rowsSchema.parse(JSON.parse(output ?? "[]"))) {
    const data = JSON.parse(row.data);
    if (row.kind === "session") session = { ...data, id };
    else if (row.kind === "message")
      messages.set(row.id, { info: { ...data, id: row.id, sessionID: id }, parts: [] });
    else messages.get(row.id)?.parts.push(data);
  }
  return session && { session, messages: [...messages.values()] };
}

/** No session has a file, so its id stands for its transcript. */
export const past: PastSessions = {
  files({ env, home }) {
    const database = join(env.XDG_DATA_HOME || join(home, ".local/share"), "opencode/opencode.db");
    // A write goes to the log first. Reading touches the log too, but leaves it empty.
    return [statSync(`${database}-wal`, { throwIfNoEntry: false })?.size ? `${database}-wal` : database];
  },
  async sessionsIn(_, { env }) {
    const rows = await query("select id, directory, time_updated from session where parent_id is null", env);
    return z
      .array(z.object({ id: z.string(), directory: z.string(), time_updated: z.number() }))
      .parse(JSON.parse(rows ?? "[]"))
      .map(({ id, directory, time_updated }) => ({
        id,
        cwd: directory,
        transcript: id,
        activeAt: time_updated,
      }));
  },
};

/** The output goes to a file, since opencode exits before a pipe has taken all of it. */
async function query(sql: string, env: NodeJS.ProcessEnv): Promise<string | undefined> {
  const folder = mkdtempSync(join(tmpdir(), "context-guardian-"));
  const file = openSync(join(folder, "rows.json"), "w");
  try {
    const child = startProgram(OPENCODE, ["db", sql, "--format", "json"], {
      // Not the project, since Windows would look there first for a program of that name.
      cwd: folder,
      env,
      stdio: ["ignore", file, "pipe"],
      timeout: DEADLINE,
    });
    const [[status], stderr] = await Promise.all([once(child, "close"), child.stderr && text(child.stderr)]);
    if (status !== 0) throw new Error(`\`opencode db\` failed: ${oneLine(stderr ?? "", 300)}`);
    return readFileSync(join(folder, "rows.json"), "utf8");
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return undefined;
    throw error;
  } finally {
    closeSync(file);
    rmSync(folder, { recursive: true, force: true });
  }
}
