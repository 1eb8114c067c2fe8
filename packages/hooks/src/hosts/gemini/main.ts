import { runHook } from "../../runtime/node/run-hook.ts";
import { geminiHook } from "./hook.ts";

void runHook(geminiHook);
