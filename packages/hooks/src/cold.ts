// All that a quiet step does not need. The hooks reach it only through `import()`, and the build gives it a
// bundle of its own.
export { checkpointAgent } from "./chores/checkpoint.ts";
export { recordSkillCosts } from "./chores/costs.ts";
export { endSession } from "./chores/ending.ts";
export { reset, restoreOnce } from "./chores/restore.ts";
export { takeOverIfKnown } from "./chores/succession.ts";
export { claudeLifecycle } from "./claude-code/lifecycle.ts";
export { afterCodexClear } from "./codex/clear.ts";
export { rotateInPlace, startSession } from "./confined/lifecycle.ts";
export { afterGeminiClear } from "./gemini/clear.ts";
export { refreshFacts } from "./statusline/refresh.ts";
