import { delimiter, dirname, join } from "node:path";
import { chatApi } from "./chat-api.ts";
import { fetchNode, NODE_22 } from "./fetch.ts";
import { type Running, type StartOptions, start } from "./process.ts";
import type { Sandbox } from "./sandbox.ts";
import { type Script, type ScriptedModel, serve } from "./scripted-model.ts";
import { openTerminal, type Terminal } from "./terminal.ts";
import { modulesWith } from "./versions.ts";

/** Starts a scripted model, and puts on the sandbox's PATH the pinned pi and the Node 22 that it needs. */
export async function connectPi(
  box: Sandbox,
  script: Script,
  settings = {},
  api = "openai-completions",
): Promise<ScriptedModel> {
  const folders = [dirname(fetchNode(NODE_22)), join(modulesWith("@earendil-works/pi-coding-agent"), ".bin")];
  const model = await serve(chatApi("path"), script);
  box.defer(model.close);
  const scripted = {
    baseUrl: `${model.url}/v1`,
    api,
    apiKey: "dummy",
    models: [
      {
        id: "model",
        contextWindow: 200_000,
        maxTokens: 32_000,
        cost: { input: 3, output: 15, cacheRead: 0.3, cacheWrite: 3.75 },
      },
    ],
  };
  box.write(join(box.home, ".pi/agent/models.json"), { providers: { scripted } });
  box.write(join(box.home, ".pi/agent/settings.json"), {
    defaultProvider: "scripted",
    defaultModel: "model",
    // pi compacts nothing while the conversation's real text fits in the part that it keeps.
    compaction: { keepRecentTokens: 10 },
    ...settings,
  });
  Object.assign(box.env, {
    PI_OFFLINE: "1",
    TMPDIR: box.root,
    PATH: [...folders, box.env.PATH].join(delimiter),
  });
  return model;
}

/** Runs one headless prompt on the real program. */
export function pi(box: Sandbox, prompt: string, options: StartOptions & { args?: string[] } = {}): Running {
  return start(box, "pi", [...(options.args ?? []), "--print", prompt], options);
}

export async function openPi(box: Sandbox): Promise<Terminal> {
  const terminal = openTerminal(box, ["pi"]);
  await terminal.waitFor("[Extensions]");
  return terminal;
}
