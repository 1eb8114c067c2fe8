import type { CountPatterns } from "../shared/quiet-step/allowance.ts";

export const COUNT_PATTERNS: CountPatterns = {
  turnEvents: ["UserPromptSubmit", "Stop"],
  usage: '"usage":{',
  inputKeys: ['"input_tokens":', '"cache_creation_input_tokens":', '"cache_read_input_tokens":'],
  outputKey: '"output_tokens":',
  callKey: '"tool_use_id":"',
  rowDoubts: ['"compact_boundary"', '"isSidechain":true'],
  payloadDoubts: ['"Skill"'],
};
