import { runHook } from "../../command-hook/run.ts";
import { claudeHook } from "./hook.ts";

void runHook(claudeHook);
