import { marked, requestFor, TAG } from "@context-guardian/core/internal";
import { runForgetCommand } from "../../../commands/forget.ts";
import { runPinCommand } from "../../../commands/pin.ts";
import { answerRecall } from "../../../commands/recall.ts";
import { sendEvent } from "../../../pipeline/send-event.ts";
import type { AgentContext } from "../../../state/context.ts";
import { ownHandoffPath } from "../../../state/handoff/paths.ts";
import { watchSharedFile } from "../../../state/handoff/shared-file.ts";

/** What a slash command gives. */
export interface CommandResult {
  toUser?: string;
  /** A request with which to start a turn. */
  prompt?: string;
  /** Something that the agent should know from its next request on. */
  note?: string;
}

export interface SlashCommand {
  description: string;
  run(context: AgentContext, args: string): Promise<CommandResult>;
}

/** Only the user can run these. */
export const COMMANDS: Record<string, SlashCommand> = {
  handoff: { description: "Have the agent save a handoff now", run: askForHandoff },
  recall: { description: "Search everything said and run in this session", run: search },
  pin: { description: "Keep a line that comes back first after every reset", run: pinOrList },
  forget: { description: "Withdraw an entry, and remove its text from what is stored", run: forget },
};

async function askForHandoff(context: AgentContext): Promise<CommandResult> {
  if (!context.policy.enabled)
    return { toUser: "The guardian is muted or disabled here, so a handoff would not be kept." };
  await sendEvent(context, { type: "requested" });
  const { path } = await watchSharedFile(context);
  const request = requestFor(path ?? ownHandoffPath(context), !!path);
  return { prompt: marked("notice", `${request} Then tell the user that /new will restore it.`) };
}

async function search(context: AgentContext, words: string): Promise<CommandResult> {
  return { toUser: await answerRecall(context, words) };
}

async function pinOrList(context: AgentContext, text: string): Promise<CommandResult> {
  const { message, pinned } = await runPinCommand(context, text, "user");
  return {
    toUser: message,
    note: pinned && marked("notice", `${TAG} The user has pinned this line: ${pinned}`),
  };
}

async function forget(context: AgentContext, args: string): Promise<CommandResult> {
  return { toUser: await runForgetCommand(context, args) };
}
