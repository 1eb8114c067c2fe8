import type { Host } from "../state/context.ts";
import { claudeHeadless } from "./claude-code/headless.ts";
import { claudeCode } from "./claude-code/host.ts";
import { codexHeadless } from "./codex/headless.ts";
import { codex } from "./codex/host.ts";
import { gemini } from "./gemini/host.ts";
import { opencodeHost } from "./opencode/host.ts";
import { piHost } from "./pi/host.ts";

/**
 * Every host, for the CLI. Shared code never imports this list: it is passed in.
 * `headless` is added here, to keep it out of the bundles that hooks load.
 */
export const HOSTS: Host[] = [
  { ...claudeCode, headless: claudeHeadless },
  { ...codex, headless: codexHeadless },
  gemini,
  opencodeHost(),
  piHost(),
];
