import { parseRecallRequest, printable, type RecallRequest, recall } from "@context-guardian/core/internal";
import { readJournal } from "../pipeline/journal.ts";
import { runOwnCommand } from "../runtime/node/own-command.ts";
import type { AgentContext } from "../state/context.ts";

/** Answers an agent's call of the recall tool. `input` is as the model gave it. */
export async function answerRecall(context: AgentContext, input: unknown): Promise<string> {
  const request = parseRecallRequest(input);
  // Only the CLI can read every host's sessions, and the index stays out of the host's process.
  if (request.project)
    return runOwnCommand(context.system, context.session.project, ["recall", ...recallArguments(request)]);
  const { entries, gaps } = await readJournal(context);
  return recall(entries, request, Date.now(), { scope: "task", notes: gaps }).text;
}

/** An agent's request as the CLI takes it. No option that names a session, a folder or a file gets through. */
export function recallArguments({ query = "", project, ...options }: RecallRequest): string[] {
  if (!options.id) options.around = undefined;
  return [
    "--for-agent",
    ...(project ? ["--project"] : []),
    ...Object.entries(options).flatMap(([name, value]) =>
      value === undefined ? [] : `--${name}=${printable(`${value}`)}`,
    ),
    ...(query.trim() ? ["--", printable(query)] : []),
  ];
}
