import { Option } from "commander";
import { claudeCode } from "./claude-code/installer.ts";
import { codex } from "./codex/installer.ts";
import { gemini } from "./gemini/installer.ts";
import type { Installer } from "./installer.ts";
import { opencode } from "./opencode/installer.ts";
import { pi } from "./pi/installer.ts";

const INSTALLERS: Installer[] = [claudeCode, codex, gemini, opencode, pi];

export function installerOption(): Option {
  return new Option("--host <host>", "the agent's host")
    .choices(INSTALLERS.map(({ name }) => name))
    .default(claudeCode.name);
}

export function installerNamed(name: string): Installer {
  const installer = INSTALLERS.find((each) => each.name === name);
  if (!installer) throw new Error(`There is no installer for "${name}".`);
  return installer;
}
