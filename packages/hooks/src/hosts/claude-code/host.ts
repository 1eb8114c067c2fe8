import type { Host } from "../../pipeline/host.ts";
import { measure, transcriptOf } from "./measure.ts";
import { claudeFormat, isClaudeRow } from "./rows/index.ts";

export const claudeCode: Host = {
  name: "claude-code",
  room: 10_000,
  recognises: isClaudeRow,
  format: claudeFormat,
  transcriptOf,
  measure,
};
