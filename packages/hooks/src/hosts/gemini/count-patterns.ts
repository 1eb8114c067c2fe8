import type { CountPatterns } from "../shared/quiet-step/allowance.ts";

export const COUNT_PATTERNS: CountPatterns = {
  turnEvents: ["BeforeAgent", "AfterAgent"],
  usage: '"tokens":{',
  inputKeys: ['"input":'],
  outputKey: '"output":',
  // A subagent's tools come as if they were the parent's. A patch may have cut a record out of a tool result.
  rowDoubts: ['"$patch"', "<state_snapshot>", '"$rewindTo"', '"invoke_agent"'],
};
