import { parseArgs } from "node:util";
import { runHook } from "../shared/command-hook/run.ts";
import { answerInParts } from "./parts.ts";

const { part } = parseArgs({ options: { part: { type: "string" } }, strict: false }).values;
void runHook((system, input) => answerInParts(system, input, Number(part) || undefined));
