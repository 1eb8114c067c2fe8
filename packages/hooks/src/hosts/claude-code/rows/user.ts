import type { Activity } from "@context-guardian/core/internal";
import * as z from "zod/mini";
import { anything } from "../../../transcript/fields.ts";
import { typedPart } from "../prompts.ts";
import { agentsEndedIn } from "./agents.ts";
import { fromCommand } from "./commands.ts";
import { fromResult } from "./results.ts";
import { type Block, content, type Row, textsOf, unreadable } from "./shapes.ts";

/** Who wrote a message in the user's role. Older versions do not say. */
export const origin: z.ZodMiniType<{ kind: string } | undefined> = z.catch(
  z.optional(z.object({ kind: z.string() })),
  undefined,
);

const userRow = z.object({
  isMeta: anything,
  isCompactSummary: anything,
  origin,
  message: z.object({ content }),
});

/** A row in the user's role holds tool results, a prompt, a command or a notification. */
export function fromUser(value: Row, at: number): Activity[] {
  const row = userRow.safeParse(value).data;
  if (!row) return [unreadable(value, at)];
  if (row.isCompactSummary) return [];
  const { content } = row.message;
  const results = typeof content === "string" ? [] : content.flatMap((block) => fromResult(block, value, at));
  const isPerson = !row.isMeta && (row.origin?.kind ?? "human") === "human";
  return [...results, ...fromText(content, isPerson, value, at)];
}

export function fromText(content: string | Block[], isPerson: boolean, row: Row, at: number): Activity[] {
  const texts = textsOf(content);
  const typed = isPerson ? texts.flatMap((text) => typedPart(text) ?? []) : [];
  // A numbered image's path follows in a row of its own.
  const hasUnnamedImage =
    isPerson &&
    !row.imagePasteIds &&
    typeof content !== "string" &&
    content.some(({ type }) => type === "image");
  if (!typed.length && !hasUnnamedImage) return texts.flatMap((text) => fromHostsText(text, row, at));
  const attachments = hasUnnamedImage
    ? ["a pasted image, which only the host's transcript holds"]
    : undefined;
  return [{ type: "prompt", at, id: row.uuid, text: typed.join("\n"), attachments }];
}

function fromHostsText(text: string, row: Row, at: number): Activity[] {
  if (text.startsWith("[Request interrupted by user")) return [{ type: "interrupt", at }];
  if (text.startsWith("<command-")) return fromCommand(text, row, at);
  const path = /^\[Image:? source: (.+?)(?:, original \d+x\d+.*)?\]$/.exec(text)?.[1];
  return path ? [{ type: "attachment", at, path }] : agentsEndedIn(text, at);
}
