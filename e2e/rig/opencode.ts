import { delimiter, join } from "node:path";
import { chatApi } from "./chat-api.ts";
import { fetchPackages } from "./fetch.ts";
import { type Running, type StartOptions, start, until } from "./process.ts";
import type { Sandbox } from "./sandbox.ts";
import { type Script, type ScriptedModel, serve } from "./scripted-model.ts";
import { openTerminal, type Terminal } from "./terminal.ts";
import { testedVersion } from "./versions.ts";

/** The `opencode-ai` package would bring four builds for Linux, so only this platform's usual one is fetched. */
const BUILD = `opencode-${process.platform.replace("win32", "windows")}-${process.arch}`;

/** Starts a scripted model, and puts on the sandbox's PATH the pinned opencode, set up to talk to nothing else. */
export async function connectOpencode(box: Sandbox, script: Script, settings = {}): Promise<ScriptedModel> {
  const folder = join(fetchPackages(`${BUILD}@${testedVersion("opencode-ai")}`), BUILD, "bin");
  const model = await serve(chatApi("filePath"), script);
  box.defer(model.close);
  box.write(join(box.home, ".config/opencode/opencode.json"), {
    $schema: "https://opencode.ai/config.json",
    model: "scripted/model",
    enabled_providers: ["scripted"],
    autoupdate: false,
    agent: { title: { disable: true } },
    provider: {
      scripted: {
        npm: "@ai-sdk/openai-compatible",
        options: { baseURL: `${model.url}/v1`, apiKey: "dummy" },
        models: {
          model: {
            limit: { context: 200_000, output: 64_000 },
            cost: { input: 3, output: 15, cache_read: 0.3 },
          },
        },
      },
    },
    ...settings,
  });
  Object.assign(box.env, {
    OPENCODE_DISABLE_MODELS_FETCH: "1",
    OPENCODE_DISABLE_AUTOUPDATE: "1",
    OPENCODE_DISABLE_LSP_DOWNLOAD: "1",
    // With any plugin, opencode first tries to install its own plugin library from npm.
    npm_config_offline: "true",
    TMPDIR: box.root,
    PATH: `${folder}${delimiter}${box.env.PATH}`,
  });
  return model;
}

/** Runs one headless prompt on the real binary. */
export function opencode(
  box: Sandbox,
  prompt: string,
  options: StartOptions & { args?: string[] } = {},
): Running {
  return start(box, "opencode", ["run", ...(options.args ?? []), prompt], options);
}

export async function openOpencode(box: Sandbox): Promise<Terminal> {
  const terminal = openTerminal(box, ["opencode"]);
  await terminal.waitFor(/Ask anything[\s\S]*scripted/);
  return terminal;
}

/** Starts `opencode serve`, as the web and desktop apps do. Returns a function that calls its API. */
export async function serveOpencode(
  box: Sandbox,
): Promise<(path: string, body?: object, method?: string) => Promise<{ id: string }>> {
  const { child } = start(box, "opencode", ["serve", "--hostname=127.0.0.1", "--port=0"]);
  let printed = "";
  child.stdout?.on("data", (chunk) => {
    printed += chunk;
  });
  const url = await until("the server", () => /http:\S+(?=\s)/.exec(printed)?.[0]);
  return async (path, body = {}, method = "POST") => {
    const headers = { "content-type": "application/json" };
    const response = await fetch(url + path, { method, headers, body: JSON.stringify(body) });
    if (!response.ok) throw new Error(`${path}: ${await response.text()}`);
    return (await response.json()) as { id: string };
  };
}
