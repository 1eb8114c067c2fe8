import { runHook } from "../../runtime/node/run-hook.ts";
import { claudeHook } from "./hook.ts";

void runHook(claudeHook);
