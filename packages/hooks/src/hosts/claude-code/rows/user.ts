import { type Activity, endsInNoSummary, type Sender, TAG } from "@context-guardian/core/internal";
import * as z from "zod/mini";
import { type Authored, activitiesFrom, type Evidence } from "../../../pipeline/transcript/authors.ts";
import { approval } from "../../../pipeline/transcript/dialogs.ts";
import { anything } from "../../../pipeline/transcript/fields.ts";
import { authorsIn, isBookkeeping } from "../prompts.ts";
import { agentsEndedIn } from "./agents.ts";
import { fromCommand } from "./commands.ts";
import { fromResult } from "./results.ts";
import { type Block, content, type Marks, type Row, textsOf, unreadable } from "./shapes.ts";

const userRow = z.object({ isCompactSummary: anything, message: z.object({ content }) });

const PLAN_FEEDBACK = /\nUser feedback on this plan: ([\s\S]*)/;
const IMAGE_SOURCE = /^\[Image:? source: (.+?)(?:, original \d+x\d+.*)?\]$/;

/** A row in the user's role holds tool results, a prompt, a command or somebody else's message. */
export function fromUser(value: Row, at: number): Activity[] {
  const row = userRow.safeParse(value).data;
  if (!row) return [unreadable(value, at)];
  if (row.isCompactSummary) return [];
  const { content } = row.message;
  const text = value.rowSource === "hook" ? textsOf(content).join("") : "";
  if (endsInNoSummary(text)) return [{ type: "note", at, text }];
  const { planContent, planFeedback } = value;
  if (typeof planContent === "string") {
    const afterPlan = textsOf(content).join("").split(planContent).at(-1) ?? "";
    return approval(
      planContent,
      textsOf(planFeedback)[0] ?? PLAN_FEEDBACK.exec(afterPlan)?.[1] ?? "",
      at,
      value.uuid,
    );
  }
  const results = typeof content === "string" ? [] : content.flatMap((block) => fromResult(block, value, at));
  return [...results, ...fromText(content, value, value, at)];
}

export function fromText(content: string | Block[], marks: Marks, row: Row, at: number): Activity[] {
  const texts = textsOf(content);
  const evidence = evidenceOf(marks);
  const parts = texts.map((text) => (evidence ? authorsIn(text, evidence) : sentByOther(text, marks)));
  const typed = parts.flatMap((part) => part.typed || []).join("\n");
  // A numbered image's path follows in a row of its own.
  const hasUnnamedImage =
    evidence &&
    !row.imagePasteIds &&
    typeof content !== "string" &&
    content.some(({ type }) => type === "image");
  const attachments = hasUnnamedImage
    ? ["a pasted image, which only the host's transcript holds"]
    : undefined;
  const messages = parts.flatMap((part) => part.messages);
  const said = activitiesFrom({ typed, messages }, at, row.uuid, attachments);
  return said.length ? said : texts.flatMap((text) => fromHostsText(text, !!evidence, row, at));
}

/** Undefined if the marks say that somebody else wrote the text. */
function evidenceOf({ isMeta, origin, promptSource }: Marks): Evidence | undefined {
  if (isMeta || promptSource === "system" || (origin?.kind ?? "human") !== "human") return undefined;
  if (promptSource === "typed") return "typed";
  return origin || promptSource ? "submitted" : "none";
}

function sentByOther(text: string, marks: Marks): Authored {
  const author =
    authorsIn(text, "none").messages.find((each) => each.author === "peer")?.author ?? senderOf(text, marks);
  const isOurs = author !== "peer" && text.includes(TAG);
  const isKept = author && !isOurs && !isBookkeeping(text) && !IMAGE_SOURCE.test(text);
  return { typed: "", messages: isKept ? [{ author, text }] : [] };
}

/** Undefined for the host's instructions, and for a skill, which it loads again after a compaction. */
function senderOf(text: string, { origin, promptSource, turnCompanion }: Marks): Sender | undefined {
  if (origin?.kind === "peer" || origin?.kind === "coordinator") return "peer";
  if (origin?.kind === "plugin" || /^\w+ hook feedback:/.test(text)) return "plugin";
  if (turnCompanion) return text.startsWith("Base directory for this skill") ? undefined : "template";
  return promptSource === "system" || (origin?.kind ?? "human") !== "human" ? "host" : undefined;
}

function fromHostsText(text: string, mayBeUsers: boolean, row: Row, at: number): Activity[] {
  if (text.startsWith("[Request interrupted by user")) return [{ type: "interrupt", at }];
  if (text.startsWith("<command-")) return mayBeUsers ? fromCommand(text, row, at) : [];
  const path = IMAGE_SOURCE.exec(text)?.[1];
  return path ? [{ type: "attachment", at, path }] : agentsEndedIn(text, at);
}
