import { type Activity, TAG } from "@context-guardian/core/internal";
import * as z from "zod/mini";
import { goalMet } from "../../../pipeline/transcript/dialogs.ts";
import { agentEndedByStatus } from "./agents.ts";
import { content, lazily, type Row, textsOf } from "./shapes.ts";
import { fromText } from "./user.ts";

const toolList = lazily(() => z.array(z.object({ name: z.string() })));

/** Attachments are what the host adds to the conversation beside its messages. */
export function fromAttachment(row: Row, at: number): Activity[] {
  const { attachment = {}, uuid } = row;
  switch (attachment?.type) {
    case "hook_additional_context":
      return textsOf(attachment.content).flatMap((text) =>
        text.startsWith(TAG) ? { type: "note", at, text } : [],
      );
    // What the user types while the agent works arrives in this form, and so do notifications.
    case "queued_command": {
      const prompt = content.safeParse(attachment.prompt).data;
      const { commandMode = "prompt", isMeta } = attachment;
      return prompt
        ? fromText(prompt, { ...attachment, isMeta: isMeta || commandMode !== "prompt" }, row, at)
        : [];
    }
    // What an @-mention names.
    case "file":
    case "directory":
    case "pdf_reference": {
      const path = attachment.filename ?? attachment.path;
      return typeof path === "string" ? [{ type: "attachment", at, path }] : [];
    }
    // A `sentinel` comes with the user's /goal. The others are the verdicts of the host's checks.
    case "goal_status":
      if (!attachment.met) return attachment.failed ? [{ type: "goal", at, id: uuid, text: null }] : [];
      return attachment.sentinel
        ? [{ type: "goal", at, id: uuid, text: null }]
        : goalMet(`${attachment.condition}`, at, uuid);
    // Only some snapshots list the tools.
    case "prompt_snapshot": {
      const tools = toolList().safeParse(attachment.tools).data;
      const canWrite = !!tools?.some(({ name }) => name === "Write" || name === "Edit");
      return tools ? [{ type: "toolsListed", at, canWrite }] : [];
    }
    case "task_status":
      return agentEndedByStatus(attachment, at);
    default:
      return [];
  }
}
