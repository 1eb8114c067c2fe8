import { join } from "node:path";
import { commandFor, tryHook } from "../checks/hook-trial.ts";
import type { Finding } from "../finding.ts";
import { findGitBash } from "./git-bash.ts";

/** Runs the command in the installed hooks.json on a context that is nearly full. */
export async function tryClaudeHook(root: string): Promise<Finding> {
  const model = "claude-sonnet-4-6";
  const usage = { input_tokens: 160_000, output_tokens: 1 };
  return tryHook({
    command: await commandFor(join(root, "hooks/hooks.json"), "PostToolBatch"),
    windowsShell: [findGitBash() ?? "bash", "-c"],
    env: { CLAUDE_PLUGIN_ROOT: root },
    rows: [{ type: "assistant", message: { id: "trial", role: "assistant", model, content: [], usage } }],
    payload: { hook_event_name: "PostToolBatch", model, tool_calls: [] },
  });
}
