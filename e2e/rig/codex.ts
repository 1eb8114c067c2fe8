import { spawn } from "node:child_process";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline";
import { type Running, type StartOptions, start } from "./process.ts";
import { responsesApi } from "./responses-api.ts";
import type { Sandbox } from "./sandbox.ts";
import { type Script, type ScriptedModel, serve } from "./scripted-model.ts";
import { modulesWith } from "./versions.ts";

/** Starts a scripted model, and puts on the sandbox's PATH the pinned Codex, set up to talk to nothing else. */
export async function connectCodex(
  box: Sandbox,
  script: Script,
  settings = "",
  version?: string,
): Promise<ScriptedModel> {
  const model = await serve(responsesApi, script);
  box.defer(model.close);
  const config = `${settings}
model_provider = "scripted"
approval_policy = "never"
check_for_update_on_startup = false
analytics.enabled = false

[model_providers.scripted]
name = "scripted"
base_url = "${model.url}/v1"
wire_api = "responses"
env_key = "SCRIPTED_KEY"
`;
  box.write(join(box.home, ".codex/config.toml"), config);
  Object.assign(box.env, {
    SCRIPTED_KEY: "dummy",
    PATH: join(modulesWith("@openai/codex", version), ".bin") + delimiter + box.env.PATH,
  });
  return model;
}

export interface CodexOptions extends StartOptions {
  /** False runs Codex as it is for a user who has not yet trusted the hooks. */
  trusted?: boolean;
  sandbox?: "workspace-write" | "read-only";
  args?: string[];
}

/** Runs one headless prompt on the real binary. */
export function codex(box: Sandbox, prompt: string, options: CodexOptions = {}): Running {
  const { trusted = true, sandbox = "workspace-write", args = [] } = options;
  const trust = trusted ? ["--dangerously-bypass-hook-trust"] : [];
  return start(box, "codex", ["exec", "--sandbox", sandbox, ...trust, ...args, prompt], options);
}

/** Records in the sandbox's config what a user's review under /hooks would. */
export async function trustHooks(box: Sandbox): Promise<void> {
  const server = spawn("codex", ["app-server"], {
    cwd: box.project,
    env: box.env,
    stdio: ["pipe", "pipe", "ignore"],
  });
  box.defer(() => server.stdin.end());
  const send = (id: number, method: string, params: object) =>
    server.stdin.write(`${JSON.stringify({ id, method, params })}\n`);
  send(1, "initialize", { clientInfo: { name: "test", version: "1" } });
  send(2, "hooks/list", { cwds: [box.project] });
  for await (const line of createInterface({ input: server.stdout })) {
    const { id, result } = JSON.parse(line);
    if (id === 3) server.stdin.end();
    if (id !== 2) continue;
    const hooks: Array<{ key: string; currentHash: string }> = result.data[0].hooks;
    const value = Object.fromEntries(
      hooks.map(({ key, currentHash }) => [key, { trusted_hash: currentHash }]),
    );
    send(3, "config/batchWrite", { edits: [{ keyPath: "hooks.state", mergeStrategy: "upsert", value }] });
  }
}
