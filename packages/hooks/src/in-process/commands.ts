import { marked, oneLine, requestFor, TAG } from "@context-guardian/core/internal";
import { ownHandoffPath } from "../handoff/paths.ts";
import { watchSharedFile } from "../handoff/shared-file.ts";
import { updateJournal } from "../journal/checkpoint.ts";
import { describeForgotten, forget } from "../journal/forget.ts";
import { listOwnWords, listPins, pin } from "../journal/pin.ts";
import { answerRecall } from "../journal/recall.ts";
import { sendEvent } from "../pipeline/send-event.ts";
import type { AgentContext } from "../sessions/context.ts";
import { sessionsOfRepository } from "../sessions/list.ts";
import { loadRelatedContext } from "../sessions/open-context.ts";
import type { Guard } from "./guard.ts";

/** A slash command, which only the user can run. */
export interface SlashCommand {
  description: string;
  /** Whether the result is a request to the agent. Otherwise it is for the user to read. */
  asksAgent?: boolean;
  run(context: AgentContext, args: string): Promise<string>;
}

export const COMMANDS: Record<string, SlashCommand> = {
  handoff: { description: "Have the agent save a handoff now", asksAgent: true, run: askForHandoff },
  recall: { description: "Search everything said and run in this session", run: answerRecall },
  pin: { description: "Keep a line that comes back first after every reset", run: pinOrList },
  forget: { description: "Withdraw an entry, and remove its text from what is stored", run: forgetOrList },
};

async function askForHandoff(context: AgentContext): Promise<string> {
  if (!context.policy.enabled)
    return marked(
      "notice",
      `${TAG} Tell the user that the guardian is muted or disabled here, so no handoff would be kept.`,
    );
  await sendEvent(context, { type: "requested" });
  const { path } = await watchSharedFile(context);
  const request = requestFor(path ?? ownHandoffPath(context), !!path);
  return marked("notice", `${request} Then tell the user that /new will restore it.`);
}

async function pinOrList(context: AgentContext, text: string): Promise<string> {
  if (!text.trim()) return listPins(context);
  return pin(context, text, "user").catch((error) => {
    // There is no room for it, which is no failure of ours.
    if (error instanceof RangeError) return error.message;
    throw error;
  });
}

async function forgetOrList(context: AgentContext, args: string): Promise<string> {
  const id = args.trim().toLowerCase();
  if (!id) return `Give /forget one of these ids, or one that /recall shows:\n${await listOwnWords(context)}`;
  await updateJournal(context);
  const sessions = await sessionsOfRepository(context.system, context.session.project);
  const forgotten = await forget(
    await Promise.all(sessions.map((each) => loadRelatedContext(context, each))),
    id,
  );
  return forgotten
    ? describeForgotten(id, forgotten)
    : `There is no entry ${JSON.stringify(oneLine(id, 40))}.`;
}

/** The answer to the agent's call of the recall tool. */
export async function recallFor(
  guard: Pick<Guard<never>, "withContext"> | undefined,
  input: unknown,
): Promise<string> {
  const answer = await guard?.withContext((context) => answerRecall(context, input));
  return answer ?? `${TAG} The search failed. The user has been told why.`;
}
