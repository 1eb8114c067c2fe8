import type { CountPatterns } from "../shared/quiet-step/allowance.ts";

export const COUNT_PATTERNS: CountPatterns = {
  turnEvents: ["UserPromptSubmit", "Stop"],
  usage: '"usage":{',
  inputKeys: ['"input_tokens":'],
  outputKey: '"output_tokens":',
  stepEnd: '"type":"token_count"',
  promptRow: '"role":"user"',
  rowDoubts: ['"type":"compacted"'],
};
