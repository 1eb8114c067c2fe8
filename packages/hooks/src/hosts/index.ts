import type { Host } from "../state/context.ts";
import { claudeCode } from "./claude-code/host.ts";
import { codex } from "./codex/host.ts";
import { gemini } from "./gemini/host.ts";
import { opencodeHost } from "./opencode/host.ts";
import { piHost } from "./pi/host.ts";

/** Every host, for the CLI. Shared code never imports this list: it is passed in. */
export const HOSTS: Host[] = [claudeCode, codex, gemini, opencodeHost(), piHost()];
