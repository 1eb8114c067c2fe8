import { parseRecallRequest, recall } from "@context-guardian/core/internal";
import type { AgentContext } from "../sessions/context.ts";
import { currentEntries } from "./checkpoint.ts";

/** Answers an agent's call of the recall tool, from that agent's own journal. `input` is as the model gave it. */
export async function answerRecall(context: AgentContext, input: unknown): Promise<string> {
  return recall(await currentEntries(context), parseRecallRequest(input), Date.now()).text;
}
