import { runHook } from "../../runtime/node/run-hook.ts";
import { codexHook } from "./hook.ts";

void runHook(codexHook);
