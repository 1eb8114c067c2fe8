import { appendFileSync, existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { cli, until } from "../rig/process.ts";
import type { Sandbox } from "../rig/sandbox.ts";

const SESSION = "line-1";

/** A Claude Code session written by hand, for the built statusline and hook to look at. */
export function scene(box: Sandbox, model = "claude-sonnet-4-6") {
  const transcript = box.write(join(box.root, "session.jsonl"), "");
  const dir = join(box.state, "sessions", SESSION);
  const common = { session_id: SESSION, transcript_path: transcript, cwd: box.project };
  let rows = 0;
  const append = (row: object) =>
    appendFileSync(transcript, `${JSON.stringify({ timestamp: new Date().toISOString(), ...row })}\n`);
  const payload = (used = 0, window = 200_000, compactionWindow = window) =>
    JSON.stringify({
      ...common,
      model: { id: model, display_name: "Sonnet 4.6" },
      workspace: { project_dir: box.project },
      version: "2.1.358",
      context_window: {
        context_window_size: window,
        current_usage: { input_tokens: used },
        used_percentage: Math.round((100 * used) / compactionWindow),
      },
    });
  const refreshed = () => until("the refresh", () => !existsSync(join(dir, "statusline.refreshing")));
  box.defer(() => refreshed().catch(() => {}));

  async function line(args: string[] = [], { stdin = payload(), env = {} } = {}): Promise<string> {
    const { status, stdout, stderr } = await cli(box, ["statusline", ...args], {
      stdin,
      env: { NO_COLOR: "1", ...env },
    });
    if (status !== 0 || stderr) throw new Error(`The statusline exited with ${status}: ${stderr}`);
    return stdout.trimEnd();
  }

  return {
    dir,
    transcript,
    append,
    payload,
    line,
    refreshed,
    /** A response at this count that calls a tool, and the result unless `outcome` is "running". */
    respond(used: number, name = "Bash", input: object = { command: "ls" }, outcome = "ok") {
      const id = `toolu_${++rows}`;
      const content = [{ type: "tool_use", id, name, input }];
      append({
        type: "assistant",
        message: { id: `msg_${rows}`, model, content, usage: { input_tokens: used } },
      });
      const result = {
        type: "tool_result",
        tool_use_id: id,
        content: outcome,
        is_error: outcome === "failed",
      };
      if (outcome !== "running") append({ type: "user", message: { content: [result] } });
    },
    compact: (preTokens = 170_000) =>
      append({
        type: "system",
        subtype: "compact_boundary",
        compactMetadata: { trigger: "auto", preTokens },
      }),
    async hook(fields: object = {}): Promise<string> {
      const stdin = JSON.stringify({
        ...common,
        model,
        hook_event_name: "PostToolBatch",
        tool_calls: [],
        ...fields,
      });
      return (await cli(box, ["hook"], { stdin })).stdout;
    },
    /** The line once the cache has been made anew. */
    async freshLine(args: string[] = [], env = {}): Promise<string> {
      await refreshed();
      rmSync(join(dir, "statusline.json"), { force: true });
      await line(args);
      await refreshed();
      return line(args, { env });
    },
  };
}
