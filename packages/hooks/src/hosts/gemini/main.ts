import { runHook } from "../../command-hook/run.ts";
import { geminiHook } from "./hook.ts";

void runHook(geminiHook);
