import type { Host } from "../../sessions/context.ts";
import { readingFrom } from "../../transcript/files.ts";
import { ABILITIES, NAME } from "./abilities.ts";
import { measure, transcriptOf } from "./measure.ts";
import { claudeFormat, isClaudeRow } from "./rows/index.ts";

export const claudeCode: Host = {
  name: NAME,
  abilities: ABILITIES,
  measure,
  ...readingFrom({ recognises: isClaudeRow, format: claudeFormat, pathOf: transcriptOf }),
};
