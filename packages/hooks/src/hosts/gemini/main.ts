import { runHook } from "../../command-hook/run.ts";
import { COUNT_PATTERNS } from "./count-patterns.ts";
import { geminiHook } from "./hook.ts";

void runHook(geminiHook, COUNT_PATTERNS);
