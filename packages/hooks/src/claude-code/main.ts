import { runHook } from "../node/run-hook.ts";
import { claudeHook } from "./hook.ts";

void runHook(claudeHook);
