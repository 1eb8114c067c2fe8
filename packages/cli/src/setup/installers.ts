import { Option } from "commander";
import fs from "fs-extra";
import which from "which";
import { claudeCode } from "./claude-code/installer.ts";
import { codex } from "./codex/installer.ts";
import { gemini } from "./gemini/installer.ts";
import type { Installer } from "./installer.ts";
import { opencode } from "./opencode/installer.ts";
import { pi } from "./pi/installer.ts";

export const INSTALLERS: Installer[] = [claudeCode, codex, gemini, opencode, pi];
export const DEFAULT_INSTALLER: Installer = claudeCode;

/** @param defaultHost What the help says of a command that is given no `--host`. */
export function installerOption(defaultHost: string = DEFAULT_INSTALLER.name): Option {
  return new Option("--host <host>", `the agent's host; by default ${defaultHost}`).choices(
    INSTALLERS.map(({ name }) => name),
  );
}

export function installerNamed(name: string = DEFAULT_INSTALLER.name): Installer {
  const installer = INSTALLERS.find((each) => each.name === name);
  if (!installer) throw new Error(`There is no installer for "${name}".`);
  return installer;
}

/** The hosts whose own command is on PATH. */
export function hostsPresent(): Installer[] {
  return INSTALLERS.filter(({ program }) => which.sync(program.command, { nothrow: true }));
}

/** The hosts for which `install` has been run. */
export function hostsSetUp(): Installer[] {
  return INSTALLERS.filter((installer) => fs.existsSync(installer.pluginDir()));
}

/** The `--host` that a command needs to act on this host, with a space before it. */
export function hostFlag(installer: Installer): string {
  return installer === DEFAULT_INSTALLER ? "" : ` --host ${installer.name}`;
}

/** "Codex, opencode and pi". */
export function listed(names: string[]): string {
  return new Intl.ListFormat("en-GB").format(names);
}
