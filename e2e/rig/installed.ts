import { delimiter, join } from "node:path";
import { expect } from "vitest";
import { CLAUDE_DIR } from "./claude.ts";
import { sandbox } from "./fixture.ts";
import { cli, type Outcome } from "./process.ts";
import type { Sandbox } from "./sandbox.ts";

export interface UserBox extends Sandbox {
  settings: string;
  /** Where `install` puts the plugin. */
  plugin: string;
}

/** A sandbox whose user has `claude` on PATH. */
export function withClaudeOnPath(): UserBox {
  const box = sandbox();
  Object.assign(box.env, {
    PATH: CLAUDE_DIR + delimiter + box.env.PATH,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
  });
  const [settings, plugin] = [".claude/settings.json", ".claude/context-guardian/plugin"];
  return { ...box, settings: join(box.home, settings), plugin: join(box.home, plugin) };
}

export async function succeeds(box: Sandbox, ...args: string[]): Promise<Outcome> {
  const outcome = await cli(box, args);
  expect(outcome.status, outcome.stdout + outcome.stderr).toBe(0);
  return outcome;
}
