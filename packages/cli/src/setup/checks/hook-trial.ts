import { tmpdir } from "node:os";
import { join } from "node:path";
import { TAG } from "@context-guardian/core/internal";
import { nodeSystem, statePath, writingTo } from "@context-guardian/hooks/internal";
import fs from "fs-extra";
import * as z from "zod/mini";
import { writeText } from "../../write.ts";
import { type Finding, ok } from "../finding.ts";
import { runProgram } from "../shell.ts";

export interface Trial {
  /** The shell command, as the host has it. */
  command: string;
  /** The program and options that the host runs it with on Windows. */
  windowsShell: [string, ...string[]];
  /** What the host adds to a hook's environment. */
  env: Record<string, string>;
  /** A transcript that is nearly at its limit. */
  rows: object[];
  /** The session's id, folder and transcript are added to it. */
  payload: object;
}

export const POWERSHELL: Trial["windowsShell"] = [
  "powershell.exe",
  "-NoProfile",
  "-NonInteractive",
  "-Command",
];

/** The command that a hooks file gives for an event on this system. All three hosts' files have this shape. */
export async function commandFor(file: string, event: string): Promise<string> {
  const handler = z.object({ command: z.string(), commandWindows: z.optional(z.string()) });
  const groups = z.array(z.object({ hooks: z.array(handler) }));
  const { data } = z.object({ hooks: z.object({ [event]: groups }) }).safeParse(await fs.readJson(file));
  const first = data?.hooks[event]?.[0]?.hooks[0];
  const command = (process.platform === "win32" && first?.commandWindows) || first?.command;
  if (!command) throw new Error(`${file} has no command for ${event}.`);
  return command;
}

/** Runs a hook for real, with a state folder of its own and default settings. Throws unless it reminds. */
export async function tryHook({ command, windowsShell, env, rows, payload }: Trial): Promise<Finding> {
  const prefix = join(tmpdir(), "context-guardian-doctor-");
  const cwd = writingTo(prefix, () => fs.mkdtempSync(prefix));
  try {
    const transcript = join(cwd, "transcript.jsonl");
    writeText(transcript, rows.map((row) => `${JSON.stringify(row)}\n`).join(""));
    const inherited = Object.entries(process.env).filter(
      ([name]) => !/^(CONTEXT_GUARDIAN|CLAUDE)_/.test(name),
    );
    const own = { CONTEXT_GUARDIAN_HOME: join(cwd, "state"), XDG_CONFIG_HOME: cwd };
    const [shell, ...options] = process.platform === "win32" ? windowsShell : (["/bin/sh", "-c"] as const);
    const answer = runProgram(shell, [...options, command], {
      cwd,
      env: { ...Object.fromEntries(inherited), ...env, ...own },
      input: JSON.stringify({ session_id: "doctor", cwd, transcript_path: transcript, ...payload }),
    });
    // A hook that cannot work has a message too, but only for the user.
    if (answer.includes("additionalContext") && answer.includes(TAG))
      return ok("Hook run", "the installed hook answered a nearly full context");
    const logged = await nodeSystem().read(statePath(nodeSystem(own), "errors.log"));
    throw new Error(
      `the installed hook said nothing about a nearly full context${logged ? `: ${logged}` : ""}`,
    );
  } finally {
    await fs.remove(cwd);
  }
}
