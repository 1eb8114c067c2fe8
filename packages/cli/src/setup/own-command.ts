import { homedir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { refusalToCreate, writingTo } from "@context-guardian/hooks/internal";
import fs from "fs-extra";
import which from "which";
import { writeText } from "../write.ts";
import type { Installer, Step } from "./installer.ts";
import { hostsSetUp } from "./installers.ts";
import { CLI_BUNDLE, copyPlugin, removeIfEmpty } from "./plugin-copy.ts";
import { quotePath } from "./shell.ts";

// The `context-guardian` that the user types is a short script in their own bin folder. It runs a copy of the
// plugin that belongs to no host, so that it outlasts the uninstalling of any one of them.

const NAME = "context-guardian";
const MARK = "Written by `context-guardian install`.";

const ownDir = () => join(homedir(), ".local/lib", NAME);
const ownCopy = () => join(ownDir(), "plugin");
/** A line for each host's copy of the plugin, since one under another CLAUDE_CONFIG_DIR or CODEX_HOME cannot be found. */
const installsPath = () => join(ownDir(), "installs.txt");

/** npx and npm put folders on PATH that will be gone when we exit. */
function lastingPath(): string[] {
  return (process.env.PATH ?? "").split(delimiter).filter((dir) => dir && !/node_modules.\.bin/.test(dir));
}

function commandOnPath(): string | null {
  const path = lastingPath().join(delimiter);
  return path ? which.sync(NAME, { path, nothrow: true }) : null;
}

function isOnPath(folder: string): boolean {
  return lastingPath().some((dir) => resolve(dir) === folder);
}

function isOurs(script: string): boolean {
  return !!fs.statSync(script, { throwIfNoEntry: false })?.isFile() && fs.readFileSync(script).includes(MARK);
}

function scriptPath(): string {
  const [usual, other] = [join(homedir(), ".local/bin", NAME), join(homedir(), "bin", NAME)];
  return [usual, other].find(isOurs) ?? [usual, other].find((path) => isOnPath(dirname(path))) ?? usual;
}

function canCreate(path: string): boolean {
  return !fs.lstatSync(path, { throwIfNoEntry: false }) && !refusalToCreate(path);
}

/** Leaves alone a command that came another way, as from `npm install -g`, and a bin folder that is read-only. */
export function installCommand(hostCopy: string): Step[] {
  const script = scriptPath();
  if (!isOurs(script) && (commandOnPath() || !canCreate(script))) return [];
  const run = async () => {
    await copyPlugin(ownCopy()).run();
    writeText(installsPath(), `${[...new Set([...notedInstalls(), hostCopy])].join("\n")}\n`);
    const cli = join(ownCopy(), CLI_BUNDLE);
    writeText(script, `#!/bin/sh\n# ${MARK}\nexec node ${quotePath(cli)} "$@"\n`, 0o755);
    if (process.platform === "win32")
      writeText(
        `${script}.cmd`,
        `@rem ${MARK}\r\n@node "%USERPROFILE%\\.local\\lib\\${NAME}\\plugin\\${CLI_BUNDLE}" %*\r\n`,
      );
  };
  return [{ says: `write the command ${script}, which runs from ${ownDir()}`, run }];
}

export function removeCommand(): Step[] {
  const script = scriptPath();
  const paths = [
    ...[script, `${script}.cmd`].filter(isOurs),
    ...[ownDir()].filter((dir) => fs.existsSync(dir)),
  ];
  const run = async () => {
    for (const path of paths) writingTo(path, () => fs.removeSync(path));
    // The bin folder stays: a shell's profile may put it on PATH only while it exists.
    if (paths.includes(ownDir())) await removeIfEmpty(dirname(ownDir()));
  };
  return paths.length
    ? [{ says: `delete the command, which no host needs now: ${paths.join(", ")}`, run }]
    : [];
}

function notedInstalls(): string[] {
  const lines = fs.existsSync(installsPath()) ? fs.readFileSync(installsPath(), "utf8").split("\n") : [];
  return lines.filter((folder) => folder && fs.existsSync(folder));
}

/** Where else the guardian is installed: a host's title, or the folder of a profile that is not in use now. */
export function otherInstalls(than: Installer): string[] {
  const hosts = hostsSetUp();
  const profiles = notedInstalls().filter((folder) => !hosts.some((host) => host.pluginDir() === folder));
  return [
    ...hosts.filter((host) => host !== than).map(({ program }) => program.title),
    ...profiles.map((folder) => dirname(folder)),
  ];
}

/** What the user can type to run us. */
export function typedCommand(hostCopy: string): string {
  if (commandOnPath()) return NAME;
  if (isOurs(scriptPath()) && process.platform !== "win32") return quotePath(scriptPath());
  const stable = join(hostCopy, CLI_BUNDLE);
  return `node ${quotePath(fs.existsSync(stable) ? stable : join(import.meta.dirname, "..", CLI_BUNDLE))}`;
}

/** How to put our command on PATH, if it is not there. */
export function pathAdvice(): string | undefined {
  const folder = dirname(scriptPath());
  if (commandOnPath() || !isOurs(scriptPath())) return undefined;
  const how =
    process.platform === "win32"
      ? "add that folder to Path in your account's environment variables."
      : `add this line to your shell's profile, and open a new terminal:\n  export PATH=${quotePath(folder)}:"$PATH"`;
  return `${folder} is not on your PATH. To type just ${NAME}, ${how}`;
}
