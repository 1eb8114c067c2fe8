import type { TranscriptFormat } from "../../../transcript/tail.ts";
import { fromAssistant } from "./assistant.ts";
import type { Row } from "./shapes.ts";
import { fromAttachment, fromUser } from "./user.ts";

export function isClaudeRow(row: unknown): boolean {
  return (
    typeof row === "object" &&
    row !== null &&
    "message" in row &&
    /^(user|assistant)$/.test(`${(row as Row).type}`)
  );
}

/** Old versions wrote subagents' rows into the parent's transcript, marked as a sidechain. */
export function claudeFormat(subagent: boolean): TranscriptFormat {
  return {
    mayBeResponse: (start) => /"(?:type|role)": ?"assistant"/.test(start),
    activitiesOf(value) {
      const row = (value ?? {}) as Row;
      if (row.isSidechain && !subagent) return [];
      const at = () => Date.parse(`${row.timestamp}`) || 0;
      if (row.type === "assistant") return fromAssistant(row, at());
      if (row.type === "user") return fromUser(row, at());
      if (row.type === "attachment") return fromAttachment(row, at());
      if (row.subtype !== "compact_boundary") return [];
      const { trigger, preTokens } = row.compactMetadata ?? {};
      return [
        { type: "compaction", at: at(), automatic: trigger === "auto", tokens: Number(preTokens) || null },
      ];
    },
  };
}
