import type { Host } from "../host.ts";
import { measure, transcriptOf } from "./measure.ts";
import { claudeDialect, isClaudeRow } from "./rows/index.ts";

export const claudeCode: Host = {
  name: "claude-code",
  room: 10_000,
  recognises: isClaudeRow,
  dialect: claudeDialect,
  transcriptOf,
  measure,
};
