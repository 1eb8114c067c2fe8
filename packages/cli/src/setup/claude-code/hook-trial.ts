import { join } from "node:path";
import fs from "fs-extra";
import * as z from "zod/mini";
import { tryHook } from "../checks/hook-trial.ts";
import type { Finding } from "../installer.ts";

/** Runs the command in the installed hooks.json on a context that is nearly full. */
export async function tryClaudeHook(root: string): Promise<Finding> {
  const groups = z.array(z.object({ hooks: z.array(z.object({ command: z.string() })) }));
  const config = z.object({ hooks: z.object({ PostToolBatch: groups }) });
  const { data } = config.safeParse(await fs.readJson(join(root, "hooks/hooks.json")));
  const command = data?.hooks.PostToolBatch[0]?.hooks[0]?.command;
  if (!command) throw new Error(`${root}/hooks/hooks.json has no command for PostToolBatch.`);

  const model = "claude-sonnet-4-6";
  const usage = { input_tokens: 160_000, output_tokens: 1 };
  return tryHook({
    command,
    env: { CLAUDE_PLUGIN_ROOT: root },
    rows: [{ type: "assistant", message: { id: "trial", role: "assistant", model, content: [], usage } }],
    payload: { hook_event_name: "PostToolBatch", model, tool_calls: [] },
  });
}
