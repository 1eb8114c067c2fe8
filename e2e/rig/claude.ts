import { realpathSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, dirname, join } from "node:path";
import { type Script, type ScriptedModel, startModel } from "./messages-api.ts";
import { PLUGIN, type Running, type StartOptions, start } from "./process.ts";
import type { Sandbox } from "./sandbox.ts";
import { modulesWith } from "./versions.ts";

/** The folder of Claude Code's binary: of this version, or else of the one under test. */
export function claudeFolder(version?: string): string {
  const name = "@anthropic-ai/claude-code";
  const wrapper = realpathSync(join(modulesWith(name, version), name, "package.json"));
  return dirname(createRequire(wrapper).resolve(`${name}-${process.platform}-${process.arch}/package.json`));
}

export const CLAUDE_DIR: string = claudeFolder();
export const CLAUDE: string = join(CLAUDE_DIR, process.platform === "win32" ? "claude.exe" : "claude");

export interface ClaudeOptions extends StartOptions {
  model?: string;
  /** The plugin folder to load, or null for none. */
  plugin?: string | null;
  args?: string[];
  /** Another version of Claude Code than the one under test. */
  version?: string;
}

/** Starts a scripted model and points everything that later runs in the sandbox at it. */
export async function connectModel(box: Sandbox, script: Script): Promise<ScriptedModel> {
  const model = await startModel(script);
  box.defer(model.close);
  Object.assign(box.env, {
    ANTHROPIC_BASE_URL: model.url,
    ANTHROPIC_API_KEY: "dummy",
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
  });
  return model;
}

export function claudeArgs(options: ClaudeOptions): string[] {
  const { model = "claude-sonnet-4-6", plugin = PLUGIN, args = [] } = options;
  return [
    ...(args.includes("--allowedTools") ? [] : ["--allowedTools", "Bash"]),
    ...["--model", model, "--permission-mode", "default"],
    ...(plugin ? ["--plugin-dir", plugin] : []),
    ...args,
  ];
}

/** Runs one headless prompt on the real binary. */
export function claude(box: Sandbox, prompt: string, options: ClaudeOptions = {}): Running {
  const binary = options.version ? join(claudeFolder(options.version), basename(CLAUDE)) : CLAUDE;
  return start(box, binary, ["-p", ...claudeArgs(options)], { ...options, stdin: prompt });
}
