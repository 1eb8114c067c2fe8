import { runHook } from "../../command-hook/run.ts";
import { COUNT_PATTERNS } from "./count-patterns.ts";
import { claudeHook } from "./hook.ts";

void runHook(claudeHook, COUNT_PATTERNS);
