import { TAG } from "@context-guardian/core/internal";
import { partFailed } from "../../../pipeline/failures.ts";
import { normalize } from "../../../runtime/path.ts";
import type { System } from "../../../runtime/system.ts";
import type { AgentContext } from "../../../state/context.ts";
import { errorLine, MAX_LOG, statePath } from "../../../state/folder.ts";
import type { Engine } from "./api.ts";

export type Env = System["env"];

export async function readEnv($: Engine): Promise<Env> {
  const reads = {
    HOME: $.env.get("HOME"),
    USERPROFILE: $.env.get("USERPROFILE"),
    TMPDIR: $.env.get("TMPDIR"),
    TEMP: $.env.get("TEMP"),
    XDG_CONFIG_HOME: $.env.get("XDG_CONFIG_HOME"),
    XDG_STATE_HOME: $.env.get("XDG_STATE_HOME"),
    CLAUDE_CONFIG_DIR: $.env.get("CLAUDE_CONFIG_DIR"),
    CLAUDE_AUTOCOMPACT_PCT_OVERRIDE: $.env.get("CLAUDE_AUTOCOMPACT_PCT_OVERRIDE"),
    CLAUDE_CODE_AUTO_COMPACT_WINDOW: $.env.get("CLAUDE_CODE_AUTO_COMPACT_WINDOW"),
    CLAUDE_CODE_DISABLE_1M_CONTEXT: $.env.get("CLAUDE_CODE_DISABLE_1M_CONTEXT"),
    CLAUDE_CODE_MAX_CONTEXT_TOKENS: $.env.get("CLAUDE_CODE_MAX_CONTEXT_TOKENS"),
    CLAUDE_CODE_MAX_OUTPUT_TOKENS: $.env.get("CLAUDE_CODE_MAX_OUTPUT_TOKENS"),
    DISABLE_AUTO_COMPACT: $.env.get("DISABLE_AUTO_COMPACT"),
    DISABLE_COMPACT: $.env.get("DISABLE_COMPACT"),
    CONTEXT_GUARDIAN_HOME: $.env.get("CONTEXT_GUARDIAN_HOME"),
    CONTEXT_GUARDIAN_RUN: $.env.get("CONTEXT_GUARDIAN_RUN"),
    CONTEXT_GUARDIAN_ENABLED: $.env.get("CONTEXT_GUARDIAN_ENABLED"),
    CONTEXT_GUARDIAN_THRESHOLDS: $.env.get("CONTEXT_GUARDIAN_THRESHOLDS"),
    CONTEXT_GUARDIAN_REMINDERS: $.env.get("CONTEXT_GUARDIAN_REMINDERS"),
    CONTEXT_GUARDIAN_AFTER_HANDOFF: $.env.get("CONTEXT_GUARDIAN_AFTER_HANDOFF"),
    CONTEXT_GUARDIAN_MAX_ROTATIONS: $.env.get("CONTEXT_GUARDIAN_MAX_ROTATIONS"),
    CONTEXT_GUARDIAN_COMPACTION: $.env.get("CONTEXT_GUARDIAN_COMPACTION"),
    CONTEXT_GUARDIAN_LIMIT: $.env.get("CONTEXT_GUARDIAN_LIMIT"),
    CONTEXT_GUARDIAN_WINDOW: $.env.get("CONTEXT_GUARDIAN_WINDOW"),
    CONTEXT_GUARDIAN_HANDOFF_PATH: $.env.get("CONTEXT_GUARDIAN_HANDOFF_PATH"),
  };
  return Object.fromEntries(
    await Promise.all(Object.entries(reads).map(async ([name, read]) => [name, await read])),
  );
}

/** The API's errors have no code; the cause ends the message. */
function ifMissing(error: Error): undefined {
  if (!/\b(ENOENT|ENOTDIR|ELOOP)$/.test(error.message)) throw error;
  return undefined;
}

export function modSystem($: Engine, env: Env): System {
  const system: System = {
    env,
    home: normalize(env.USERPROFILE ?? env.HOME ?? "/"),
    skipsSmallWrites: true,
    async stat(path) {
      const file = await $.fs.stat(path).catch(ifMissing);
      if (!file) return undefined;
      return {
        kind: file.kind === "file" && !file.isLink ? "file" : "other",
        size: file.size,
        modifiedAt: file.mtimeMs,
      };
    },
    async realPath(path) {
      const real = (await $.fs.stat(path, { resolve: true }).catch(ifMissing))?.realPath;
      return real && normalize(real);
    },
    read: async (path) => (await $.fs.read(path).catch(ifMissing))?.replace(/^\ufeff/, ""),
    list: async (path) => (await $.fs.list(path).catch(ifMissing))?.map(({ name }) => name) ?? [],
    create: async (path, text) => (await $.fs.write(path, text, { ifVersion: 0 })).isSet,
    rename: (from, to) => $.fs.rename(from, to),
    remove: (path) => $.fs.remove(path).catch(ifMissing),
    sleep: (milliseconds) => $.clock.sleep(milliseconds),
    async log(error) {
      // There is no append. If this fails too, the command hook that takes over will log its own failure.
      const earlier = (await system.read(statePath(system, "errors.log")).catch(() => "")) ?? "";
      await $.fs
        .write(statePath(system, "errors.log"), (earlier.length < MAX_LOG ? earlier : "") + errorLine(error))
        .catch(() => {});
    },
  };
  return system;
}

/** A checkpoint needs Node, to stream the transcript, so the mod has the CLI take it. */
export async function checkpointThroughCli($: Engine, context: AgentContext): Promise<void> {
  const { session, agent } = context;
  const cli = `${$.plugin.root}/dist/context-guardian.cjs`;
  const argv = [
    "node",
    cli,
    "checkpoint",
    "--quiet",
    `--session=${session.id}`,
    ...(agent ? [`--agent=${agent}`] : []),
  ];
  const { exitCode, stderr } = await $.process.run(argv, { timeoutMs: 30_000 });
  // The command also fails for a mistake in the config, though it has done its work.
  const isMistake = (line: string) => context.mistakes.some((mistake) => line.includes(mistake));
  const lines = stderr.trim().split("\n");
  if (exitCode === 0 || lines.every(isMistake)) return;
  const error = new Error(`The journal could not be updated: ${lines.at(-1)}`);
  context.warnings.push(partFailed(error));
  throw error;
}

/** Has the command hook answer an event, with none of the limits that the host puts on its answer. */
export async function answerThroughCli(
  $: Engine,
  event: object,
): Promise<{ inPlaceOfSummary?: string[]; systemMessage?: string }> {
  const argv = ["node", `${$.plugin.root}/dist/context-guardian.cjs`, "hook"];
  const { stdout } = await $.process.run(argv, { stdin: JSON.stringify(event), timeoutMs: 60_000 });
  return JSON.parse(stdout || "{}");
}

/** Shows the user a message. The host puts the plugin's name in front, so our tag is left out. */
export function showToUser($: Engine, message: string | undefined): void {
  // The log shows a line break as a replacement character.
  for (const line of message?.split("\n") ?? []) $.ui.log(line.replace(`${TAG} `, ""));
}
