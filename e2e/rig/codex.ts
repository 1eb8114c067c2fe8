import { spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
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

/** `codex app-server`, which the desktop app and the IDE extension talk to. */
export interface AppServer {
  // biome-ignore lint/suspicious/noExplicitAny: each method has a result of its own.
  call(method: string, params: object): Promise<any>;
  /** Calls a method that starts a turn, and waits for that turn's end. Gives its id. */
  turn(method: string, params: object): Promise<string>;
  quit(): Promise<void>;
  /** The text of what hooks have shown to the user. */
  shown: string[];
}

export async function openAppServer(box: Sandbox): Promise<AppServer> {
  const server = spawn("codex", ["app-server"], {
    cwd: box.project,
    env: box.env,
    stdio: ["pipe", "pipe", "ignore"],
  });
  const exited = once(server, "exit");
  const messages = new EventEmitter();
  createInterface({ input: server.stdout }).on("line", (line) => {
    const message = JSON.parse(line);
    messages.emit(`${message.method ?? message.id}`.replace(/^error$/, "failed"), message);
  });
  let lastId = 0;
  const app: AppServer = {
    shown: [],
    async call(method, params) {
      server.stdin.write(`${JSON.stringify({ id: ++lastId, method, params })}\n`);
      const [{ result, error }] = await once(messages, `${lastId}`);
      if (error) throw new Error(`${method}: ${error.message}`);
      return result;
    },
    async turn(method, params) {
      const [[ended]] = await Promise.all([once(messages, "turn/completed"), app.call(method, params)]);
      return ended.params.turn.id;
    },
    async quit() {
      server.stdin.end();
      await exited;
    },
  };
  messages.on("hook/completed", ({ params }) => {
    for (const { kind, text } of params.run.entries) if (kind === "warning") app.shown.push(text);
  });
  box.defer(app.quit);
  const clientInfo = { name: "test", version: "1" };
  await app.call("initialize", { clientInfo, capabilities: { experimentalApi: true } });
  return app;
}

/** Records in the sandbox's config what a user's review under /hooks would. */
export async function trustHooks(box: Sandbox): Promise<void> {
  const app = await openAppServer(box);
  const { data } = await app.call("hooks/list", { cwds: [box.project] });
  const hooks: Array<{ key: string; currentHash: string }> = data[0].hooks;
  const value = Object.fromEntries(hooks.map(({ key, currentHash }) => [key, { trusted_hash: currentHash }]));
  await app.call("config/batchWrite", {
    edits: [{ keyPath: "hooks.state", mergeStrategy: "upsert", value }],
  });
  await app.quit();
}
