import type { Options } from "@anthropic-ai/claude-agent-sdk";
import { connectModel } from "../../e2e/rig/claude.ts";
import { createSandbox } from "../../e2e/rig/sandbox.ts";
import { respond } from "./script.ts";

const box = createSandbox();
await connectModel(box, ({ text, latest, tools }) => {
  const reply = respond({ text, latest });
  const offered = (name: string) => tools.find((tool) => tool.endsWith(`__${name}`)) ?? name;
  return {
    tokens: reply.inputTokens,
    text: reply.text,
    tools: reply.calls.map(({ name, input }) => ({ name: offered(name), input })),
  };
});

/** Points the real Claude Code at a Messages API on loopback, with a throw-away home and project. */
export const offline: Options = {
  env: box.env,
  cwd: box.project,
  model: "claude-sonnet-4-6",
  permissionMode: "default",
};

export const cleanUp: () => Promise<void> = box.dispose;
