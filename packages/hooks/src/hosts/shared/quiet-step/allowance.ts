import { allowanceOf, CHARACTERS_PER_TOKEN, TAG } from "@context-guardian/core/internal";
import { UNSEEN_SHARE } from "../../../pipeline/transcript/lag.ts";
import { CONFIG_VARIABLES } from "../../../runtime/config.ts";
import { dirname, join } from "../../../runtime/path.ts";
import { PROJECT_CONFIG, userConfigFile } from "../../../runtime/project.ts";
import type { AgentContext } from "../../../state/context.ts";
import { writeAtomically } from "../../../state/files.ts";
import { agentPath, isStatePath } from "../../../state/folder.ts";
import type { Measurement } from "../../../state/measurement.ts";

/** The pieces of text by which `check.awk` reads one host's transcript and payloads. */
export interface CountPatterns {
  /** The names of the events for a prompt and for the end of a turn. Neither waits for a new count. */
  turnEvents: string[];
  /** Starts the counts in a response's row. Then come the keys to add up, and the key of the output. */
  usage: string;
  inputKeys: string[];
  outputKey: string;
  /** For a host that reports a step's tools together: the key of a call's id in the payload. */
  callKey?: string;
  /** A row after which the last count belongs to an earlier step. */
  stepEnd?: string;
  /** Starts a row after which a surcharge on the count is no longer the same. */
  promptRow?: string;
  /** A row or a payload that holds any of these needs Node. */
  rowDoubts: string[];
  payloadDoubts?: string[];
}

/** What a full step has found out. */
export interface FullStep {
  context: AgentContext;
  measurement: Measurement;
  /** The transcript's size before it was measured. */
  transcriptSize: number;
  /** Every path that the step looked at, and whether it was there. */
  files: Map<string, boolean>;
}

/** With this much new transcript, reading it costs the shell more than a full step costs on average. */
const MOST_BYTES = 768 * 1024;
/** The host shows images and PDFs to the model at a cost that their bytes do not tell. */
const MEDIA = ['"image', '"input_image', '"document"', '"pdf"', '"application/pdf"'];
/** Part of the name of every handoff file. A save must be noted at the count at which it was made. */
const HANDOFF_NAME = "handoff-";

export function allowancePath(context: AgentContext): string {
  return agentPath(context, "allowance");
}

/** Leaves the allowance that `check.sh` compares the next steps with, or none if each of them needs Node. */
export async function leaveAllowance(step: FullStep, patterns: CountPatterns): Promise<void> {
  const { system } = step.context;
  const path = allowancePath(step.context);
  const lines = linesOf(step, patterns);
  if (!lines || lines.some((line) => line.includes("\n"))) return system.remove(path);
  const text = lines.map((line) => `${line}\n`).join("");
  await writeAtomically(system, path, `${text}end ${Buffer.byteLength(text)}\n`);
}

function linesOf(
  { context, measurement, transcriptSize, files }: FullStep,
  patterns: CountPatterns,
): string[] | undefined {
  const { system, session, snapshot, policy } = context;
  const allowance = allowanceOf(snapshot, policy);
  const { model, window, reportedWindow, limit, surcharge } = measurement;
  if (!allowance || !model) return undefined;

  const each = (name: string, values: Array<string | undefined> = []) =>
    values.flatMap((value) => (value ? `${name} ${value}` : []));
  // Our own files are written within the same tick of the file system's clock as the allowance.
  const testFor = (path: string) => (isStatePath(system, path) ? "not-newer" : "older");
  const variables = [...CONFIG_VARIABLES, "XDG_CONFIG_HOME"];
  // An older file that is moved over a config file keeps its time. Only the folder's time shows that change.
  const configFolders = [userConfigFile(system), join(session.project, PROJECT_CONFIG)]
    .filter((path) => files.get(path))
    .map((path) => dirname(path));
  return [
    "version 1",
    `below ${allowance.below - (surcharge ?? 0)}`,
    `covers-turns ${allowance.coversTurns}`,
    `used ${allowance.used}`,
    `held ${allowance.tokens - (surcharge ?? 0)}`,
    `unseen ${Math.ceil(limit.tokens * UNSEEN_SHARE)}`,
    `bytes-per-token ${CHARACTERS_PER_TOKEN}`,
    `most-bytes ${MOST_BYTES}`,
    `transcript ${session.transcript}`,
    `from ${transcriptSize + 1}`,
    // The transcript gives a model's name without the `[1m]` that may follow it in a payload.
    `model "model":${JSON.stringify(model.replace(/\[1m\]$/i, ""))}`,
    `usage ${patterns.usage}`,
    ...each("input-key", patterns.inputKeys),
    `output-key ${patterns.outputKey}`,
    ...each("call-key", [patterns.callKey]),
    ...each("step-end", [patterns.stepEnd]),
    ...each(
      "turn-event",
      patterns.turnEvents.map((name) => `"hook_event_name":"${name}"`),
    ),
    ...each("row-doubt", [...patterns.rowDoubts, surcharge === undefined ? undefined : patterns.promptRow]),
    ...each("payload-doubt", [HANDOFF_NAME, TAG, ...(patterns.payloadDoubts ?? [])]),
    ...each("media", MEDIA),
    `field "transcript_path":${JSON.stringify(session.transcript)}`,
    `field "model":${JSON.stringify(model)}`,
    `field "context_window_size":${reportedWindow ?? window.tokens}`,
    ...variables.map((name) => `env ${name}=${system.env[name] ?? ""}`),
    ...each("older", configFolders),
    ...[...files].flatMap(([path, exists]) =>
      path === session.transcript ? [] : `${exists ? testFor(path) : "absent"} ${path}`,
    ),
  ];
}
