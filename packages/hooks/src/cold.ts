// All that a quiet step does not need. The hooks reach it only through `import()`, and the build gives it a
// bundle of its own.

export { recordSkillCosts } from "./budget/costs.ts";
export { rotateInPlace, startSession } from "./command-hook/lifecycle.ts";
export { claudeLifecycle } from "./hosts/claude-code/lifecycle.ts";
export { afterCodexClear } from "./hosts/codex/clear.ts";
export { afterGeminiClear } from "./hosts/gemini/clear.ts";
export { checkpointAgent } from "./journal/checkpoint.ts";
export { takeOverIfKnown } from "./pipeline/carry-over.ts";
export { reset, restoreOnce } from "./pipeline/restore.ts";
export { endSession } from "./pipeline/session-end.ts";
export { refreshFacts } from "./statusline/refresh.ts";
