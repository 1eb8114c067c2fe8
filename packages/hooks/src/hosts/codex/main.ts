import { runHook } from "../../command-hook/run.ts";
import { COUNT_PATTERNS } from "./count-patterns.ts";
import { codexHook } from "./hook.ts";

void runHook(codexHook, COUNT_PATTERNS);
