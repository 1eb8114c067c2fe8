import { estimateTokens, type Guardian } from "@context-guardian/core";
import { callModel, type Message } from "../scripted/plain.ts";
import { migrate } from "../scripted/script.ts";

/** A plain agent loop. The lines that name `guardian` or `advice` are all that it adds. */
export async function loop(guardian: Guardian, id: string, opening: string): Promise<string> {
  let messages: Message[] = [{ role: "user", content: opening }];
  while (true) {
    const { text, calls, inputTokens } = await callModel(messages, [{ name: "migrate" }, guardian.tool]);
    if (!calls.length) return text;
    const added: Message[] = [{ role: "assistant", content: JSON.stringify(calls) }];
    for (const { name, input } of calls) {
      const saved = name === guardian.tool.name && (await guardian.save(id, input.handoff as string));
      added.push({ role: "tool", content: saved ? saved.message : migrate(input as { table: number }) });
    }
    messages.push(...added);

    const advice = await guardian.step(id, { used: inputTokens, pending: estimateTokens(added) });
    if (advice.resetDue) messages = [{ role: "user", content: await guardian.reset(id) }];
    else if (advice.message) messages.push({ role: "user", content: advice.message });
  }
}
