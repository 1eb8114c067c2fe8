import { runHook } from "../shared/command-hook/run.ts";
import { handleWithAllowance } from "../shared/quiet-step/handle.ts";
import { COUNT_PATTERNS } from "./count-patterns.ts";
import { geminiHook } from "./hook.ts";

void runHook((system, input) => handleWithAllowance(system, geminiHook, COUNT_PATTERNS, input));
