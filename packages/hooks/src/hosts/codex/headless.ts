import * as z from "zod/mini";
import { forEachRow } from "../../pipeline/transcript/lines.ts";
import type { Headless, HeadlessSession, HostCall } from "../../state/headless.ts";
import { textOf } from "./rows/shapes.ts";
import { createStreamReader } from "./stream.ts";

export const codexHeadless: Headless = {
  title: "Codex",
  command: "codex",
  reportsCost: false,
  refusedFlags: {
    "run starts each session itself": ["--last", "--all"],
    "run reads the output itself; use run --json": ["--json", "--experimental-json", "--output-schema"],
    "the check and the report look at the folder that run is started in": ["--cd", "-C", "--worktree"],
    "it switches off the hooks or the transcript that run needs": ["--ephemeral", "--ignore-user-config"],
    "the work must be done here, in the foreground": "--cloud --env --remote --help -h --version -V".split(
      " ",
    ),
  },
  permissionsHint: "See --sandbox: without it, Codex may only read in a project that you have not trusted.",
  hooksHint: "Run: context-guardian doctor --host codex",
  newSession,
};

function newSession(given: string[]): HeadlessSession {
  const readRow = createStreamReader();
  const session: HeadlessSession = {
    id: undefined,
    // `resume` does not take all of the flags of `exec`, so they go before it. `--json` ends a flag that takes a list.
    args: () => ["exec", ...given, "--json", ...(session.id ? ["resume", session.id] : []), "-"],
    read(row) {
      const messages = readRow(row);
      if (messages[0]?.type === "started") session.id = messages[0].session;
      return messages;
    },
    deniedCalls: rejectedPatches,
  };
  return session;
}

/** A file's name in a patch, which may itself be a string in a script for the `exec` tool. */
const PATCHED_FILE = /\*\*\* (?:Add|Update|Delete) File: (.+?)(?=\\n[-+@* ]|$)/gm;

/** A patch that the sandbox does not allow leaves no trace in the output, only in the rollout. */
function rejectedPatches(transcript: string): HostCall[] {
  const schema = z.object({
    payload: z.object({
      call_id: z.string(),
      input: z.optional(z.string()),
      output: z.optional(z.unknown()),
    }),
  });
  const patches = new Map<string, string[]>();
  const rejected: HostCall[] = [];
  forEachRow(transcript, 0, (row) => {
    const { call_id: id = "", input, output } = schema.safeParse(row).data?.payload ?? {};
    const files = [...(input ?? "").matchAll(PATCHED_FILE)].map(([, file = ""]) => file.trim());
    if (files.length) patches.set(id, files);
    const editedFiles = patches.get(id);
    if (editedFiles && textOf(output).includes("patch rejected"))
      rejected.push({ id, tool: "apply_patch", input: editedFiles.join(", "), editedFiles });
  });
  return rejected;
}
