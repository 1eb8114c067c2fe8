import { parseRecallRequest, recall } from "@context-guardian/core/internal";
import type { AgentContext } from "../state/context.ts";
import { readJournal } from "./journal.ts";

/** Answers an agent's call of the recall tool, from that agent's own journal. `input` is as the model gave it. */
export async function answerRecall(context: AgentContext, input: unknown): Promise<string> {
  const { entries, gaps } = await readJournal(context);
  return recall(entries, parseRecallRequest(input), Date.now(), { notes: gaps }).text;
}
