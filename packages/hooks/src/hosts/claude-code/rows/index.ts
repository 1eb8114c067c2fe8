import type { Activity } from "@context-guardian/core/internal";
import { timeOf } from "../../../pipeline/transcript/fields.ts";
import type { RowReader, TranscriptFormat } from "../../../state/transcript-format.ts";
import { fromAssistant } from "./assistant.ts";
import { fromAttachment } from "./attachments.ts";
import { fromLocalCommand, shellCommands } from "./commands.ts";
import { withEndOfOutput } from "./long-output.ts";
import { promptQueue } from "./queue.ts";
import { serverAnswerFilter } from "./results.ts";
import type { Row } from "./shapes.ts";
import { turnReader } from "./turns.ts";
import { fromUser } from "./user.ts";

export function isClaudeRow(row: unknown): boolean {
  return (
    typeof row === "object" &&
    row !== null &&
    "message" in row &&
    /^(user|assistant)$/.test(`${(row as Row).type}`)
  );
}

export function claudeFormat(subagent: boolean): TranscriptFormat {
  const readerOf =
    (read: (row: Row, at: number) => Activity[]): RowReader =>
    (value) => {
      const row = (value ?? {}) as Row;
      // Old versions wrote subagents' rows into the parent's transcript, marked as a sidechain.
      if (row.isSidechain && !subagent) return [];
      return read(row, timeOf(row));
    };
  return {
    name: "Claude Code",
    mayBeResponse: (start) => /"(?:type|role)": ?"assistant"/.test(start),
    backwards: () => readerOf(fromRow),
    forwards() {
      const [turns, queue, shell] = [turnReader(), promptQueue(), shellCommands()];
      const withoutForgedAnswers = serverAnswerFilter();
      return readerOf((written, at) => {
        // Under its first id, a row that is written again adds nothing to the journal.
        const row = written.copyOf ? { ...written, uuid: written.copyOf } : written;
        // Only the main conversation can be rewound.
        const turn = subagent ? [] : turns(written, at);
        const own = queue.hasReported(row) ? [] : withoutForgedAnswers(fromRow(row, at), row);
        return [
          ...turn,
          ...queue.read(row, at),
          ...own.map((each) => withEndOfOutput(each, row)),
          ...shell(row, at),
        ];
      });
    },
  };
}

/** What a row says by itself. */
function fromRow(row: Row, at: number): Activity[] {
  if (row.type === "assistant") return fromAssistant(row, at);
  if (row.type === "user") return fromUser(row, at);
  if (row.type === "attachment") return fromAttachment(row, at);
  if (row.type === "worktree-state") {
    const path = row.worktreeSession?.worktreePath;
    return [{ type: "moved", at, cwd: typeof path === "string" ? path : null }];
  }
  if (row.subtype === "local_command") return fromLocalCommand(row, at);
  if (row.subtype !== "compact_boundary") return [];
  const { trigger, preTokens, durationMs } = row.compactMetadata ?? {};
  const [tokens, took] = [Number(preTokens) || null, Number(durationMs) || undefined];
  return [{ type: "compaction", at, automatic: trigger === "auto", tokens, took }];
}
