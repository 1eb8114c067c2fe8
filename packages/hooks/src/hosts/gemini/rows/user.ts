import { type Activity, isOurPrompt } from "@context-guardian/core/internal";
import * as z from "zod/mini";
import {
  type Authored,
  activitiesFrom,
  authorsOf,
  expandedFrom,
} from "../../../pipeline/transcript/authors.ts";
import { anything, maybeText, timeOf } from "../../../pipeline/transcript/fields.ts";
import { notesIn, type Row, unreadable } from "./shapes.ts";

const parts = z.union([z.string(), z.array(z.object({ text: maybeText, functionResponse: anything }))]);
const userRow = z.object({ id: maybeText, content: parts, displayContent: z.optional(parts) });

/** What the host writes in the user's place. */
const HOSTS_OWN =
  /^(?:<session_context>|- \*\*Workspace Directories:|User has manually exited Plan Mode\.|Please continue\.$|System: Potential loop detected|\[System: |Here is (?:the user's editor context|a summary of changes in the user's editor))/;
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

  const attachments = textsOf(content).flatMap((part) => /^\nContent from @(.+):\n$/.exec(part)?.[1] ?? []);
  const authored = authorsIn(row);
  const said = activitiesFrom(authored, at, id, authored.typed ? attachments : []);
  return said.length ? [...said, ...notesIn(whole, at)] : [];
}

/** `displayContent` is what the user last submitted. It is left out where that is just what the model was sent. */
function authorsIn({ content, displayContent = content }: z.infer<typeof userRow>): Authored {
  const plain = (given: z.infer<typeof parts>) => textsOf(given).join("").replace(ADDED, "").trim();
  const [sent, submitted] = [plain(content), plain(displayContent)];
  const steering = STEERING.exec(sent)?.[1];
  if (steering) return { typed: steering, messages: [] };
  const isResult = Array.isArray(content) && content.some(({ functionResponse }) => functionResponse);
  if (!sent || isResult || HOSTS_OWN.test(sent)) return { typed: "", messages: [] };
  if (submitted.startsWith("/") && !submitted.endsWith(sent)) return expandedFrom(submitted, sent);
  // A hook that holds the turn sends its reason. The host also rewrites a prompt that names files with @.
  if (!submitted || (!submitted.endsWith(sent) && !submitted.includes("@"))) return expandedFrom("", sent);
  // No row is marked as typed, but the host's own tags have several words, and a person's `<task>` has one.
  return authorsOf(submitted, /^<[a-z]+[-_]/.test(submitted) ? "none" : "submitted");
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
