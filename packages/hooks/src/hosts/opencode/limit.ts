import type { System } from "../../runtime/system.ts";
import { limitFrom, type ModelLimit } from "../shared/in-process/host.ts";
import type { Config, ModelSizes } from "./api.ts";

const MOST_OUTPUT = 32_000;
const MOST_RESERVED = 20_000;

/** The count at which opencode compacts. `compaction` already reflects OPENCODE_DISABLE_AUTOCOMPACT. */
export function limitOf(sizes: ModelSizes, { compaction }: Config, env: System["env"]): ModelLimit["limit"] {
  const mostOutput = Number(env.OPENCODE_EXPERIMENTAL_OUTPUT_TOKEN_MAX) || MOST_OUTPUT;
  const output = Math.min(sizes.output, mostOutput) || mostOutput;
  const reserved = compaction?.reserved ?? Math.min(MOST_RESERVED, output);
  const tokens = sizes.input ? sizes.input - reserved : sizes.context - output;
  const limit = limitFrom(sizes.context, tokens, compaction?.auto !== false);
  return limit.atLimit === "refuses" && sizes.input ? { ...limit, tokens: sizes.input } : limit;
}
