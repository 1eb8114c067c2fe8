import { runHook } from "../../command-hook/run.ts";
import { codexHook } from "./hook.ts";

void runHook(codexHook);
