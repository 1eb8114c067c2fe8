import { tmpdir } from "node:os";
import { join } from "node:path";
import { TAG } from "@context-guardian/core/internal";
import { errorLog, nodeSystem } from "@context-guardian/hooks/internal";
import fs from "fs-extra";
import * as z from "zod/mini";
import { ok } from "../finding.ts";
import type { Finding } from "../installer.ts";
import { runProgram } from "../shell.ts";

export interface Trial {
  /** The shell command, as the host has it. */
  command: string;
  /** What the host adds to a hook's environment. */
  env: Record<string, string>;
  /** A transcript that is nearly at its limit. */
  rows: object[];
  /** The session's id, folder and transcript are added to it. */
  payload: object;
}

/** The command that a hooks file gives for an event. All three hosts' files have this shape. */
export async function commandFor(file: string, event: string): Promise<string> {
  const groups = z.array(z.object({ hooks: z.array(z.object({ command: z.string() })) }));
  const { data } = z.object({ hooks: z.object({ [event]: groups }) }).safeParse(await fs.readJson(file));
  const command = data?.hooks[event]?.[0]?.hooks[0]?.command;
  if (!command) throw new Error(`${file} has no command for ${event}.`);
  return command;
}

/** Runs a hook for real, with a state folder of its own and default settings. Throws unless it reminds. */
export async function tryHook({ command, env, rows, payload }: Trial): Promise<Finding> {
  const cwd = await fs.mkdtemp(join(tmpdir(), "context-guardian-doctor-"));
  try {
    const transcript = join(cwd, "transcript.jsonl");
    await fs.writeFile(transcript, rows.map((row) => `${JSON.stringify(row)}\n`).join(""));
    const inherited = Object.entries(process.env).filter(
      ([name]) => !/^(CONTEXT_GUARDIAN|CLAUDE)_/.test(name),
    );
    const own = { CONTEXT_GUARDIAN_HOME: join(cwd, "state"), XDG_CONFIG_HOME: cwd };
    // Hosts run hooks through Git Bash on Windows.
    const answer = runProgram(process.platform === "win32" ? "bash" : "/bin/sh", ["-c", command], {
      cwd,
      env: { ...Object.fromEntries(inherited), ...env, ...own },
      input: JSON.stringify({ session_id: "doctor", cwd, transcript_path: transcript, ...payload }),
    });
    if (answer.includes(TAG)) return ok("Hook run", "the installed hook answered a nearly full context");
    const logged = await nodeSystem().read(errorLog(nodeSystem(own)));
    throw new Error(
      `the installed hook said nothing about a nearly full context${logged ? `: ${logged}` : ""}`,
    );
  } finally {
    await fs.remove(cwd);
  }
}
