import { type Activity, isOurPrompt } from "@context-guardian/core/internal";
import * as z from "zod/mini";
import { maybeText, timeOf } from "../../../transcript/fields.ts";
import { notesIn, type Row, unreadable } from "./shapes.ts";

const parts = z.union([z.string(), z.array(z.object({ text: maybeText }))]);
const userRow = z.object({ id: maybeText, content: parts, displayContent: z.optional(parts) });

/** What the host writes in the user's place. */
const HOSTS_OWN =
  /^(?:<session_context>|Please continue\.$|System: Potential loop detected|\[System: You (?:successfully executed|previously)|Here is (?:the user's editor context|a summary of changes in the user's editor))/;
/** Hooks' context has its angle brackets escaped. The text of files named with @ comes last. */
const ADDED = /<hook_context>[^<]*<\/hook_context>\s*|--- Content from referenced files ---[\s\S]*/g;
/** The user's `!` command. */
const SHELL =
  /^I ran the following shell command:\n(?:`{3,}\w*\n([\s\S]*?)\n`{3,}\n\nThis produced the following result:\n`{3,}\n([\s\S]*)\n`{3,}\s*$)?/;
/** What the user types while the agent works, where model steering is on. */
const STEERING = /^User (?:steering update|hints):\n<user_input>\n([\s\S]*)\n<\/user_input>/;
/** A resumed session writes its opening message and its history within this many milliseconds. */
const AT_START = 500;

export function fromUser(value: Row, at: number): Activity[] {
  const row = userRow.safeParse(value).data;
  if (!row) return [unreadable(at)];
  const { id, content, displayContent } = row;
  const whole = textsOf(content).join("");
  // A rotation's record and a held turn's request come back as prompts.
  if (isOurPrompt(whole)) return [{ type: "note", at, text: whole }];
  if (!displayContent && isSummary(whole)) return [{ type: "compaction", at, automatic: true, tokens: null }];
  const shell = !displayContent && SHELL.exec(whole);
  if (shell) return [{ type: "shell", at, id, command: shell[1] ?? "", output: shell[2] ?? whole }];

  const typed = textsOf(displayContent ?? content)
    .join("")
    .replace(ADDED, "")
    .trim();
  const text = STEERING.exec(typed)?.[1] ?? typed;
  if (!text || HOSTS_OWN.test(text)) return [];
  const attachments = textsOf(content).flatMap((part) => /^\nContent from @(.+):\n$/.exec(part)?.[1] ?? []);
  return [{ type: "prompt", at, id, text, attachments }, ...notesIn(whole, at)];
}

/**
 * Versions of June 2026 record a compression by setting the whole list of messages. They do that after a rewind
 * too, where the summary keeps its old time, and on resuming, where the opening message is as new as the summary.
 */
export function compressionIn({ $set }: Row): Activity[] {
  const [opening, summary] = (Array.isArray($set?.messages) ? $set.messages : []) as Array<Row | undefined>;
  const content = userRow.safeParse(summary).data?.content;
  if (!content || !isSummary(textsOf(content).join(""))) return [];
  const at = timeOf(summary);
  const isNew = Date.parse(`${$set?.lastUpdated}`) - at < AT_START && at - timeOf(opening) > AT_START;
  return isNew ? [{ type: "compaction", at, automatic: true, tokens: null }] : [];
}

function isSummary(text: string): boolean {
  const holdsSnapshot = text.includes("<state_snapshot>") && text.includes("</state_snapshot>");
  return holdsSnapshot && !SHELL.test(text);
}

function textsOf(content: z.infer<typeof parts>): string[] {
  return typeof content === "string" ? [content] : content.map(({ text }) => text ?? "");
}
