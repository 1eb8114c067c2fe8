import { estimateTokens, type Guardian } from "@context-guardian/core";
import { callModel, type Message } from "../scripted/plain.ts";
import { migrate } from "../scripted/script.ts";

/** A plain agent loop. The lines that name `guardian` or `advice` are all that it adds. */
export async function loop(guardian: Guardian, id: string, opening: string): Promise<string> {
  async function runTool(tool: string, input: Record<string, unknown>): Promise<string> {
    if (tool === guardian.tool.name) return (await guardian.save(id, input.handoff as string)).message;
    if (tool === guardian.recallTool.name) return guardian.recall(id, input);
    const output = migrate(input as { table: number });
    await guardian.record(id, [{ type: "tool", tool, input, output }]);
    return output;
  }

  const tools = [{ name: "migrate" }, guardian.tool, guardian.recallTool];
  let messages: Message[] = [{ role: "user", content: opening }];
  while (true) {
    const { text, calls, inputTokens } = await callModel(messages, tools);
    await guardian.record(id, [{ type: "reply", text }]);
    if (!calls.length) return text;
    const added: Message[] = [{ role: "assistant", content: JSON.stringify(calls) }];
    for (const { name, input } of calls) added.push({ role: "tool", content: await runTool(name, input) });
    messages.push(...added);

    const advice = await guardian.step(id, { used: inputTokens, pending: estimateTokens(added) });
    if (advice.resetDue) messages = [{ role: "user", content: await guardian.reset(id) }];
    else if (advice.message) messages.push({ role: "user", content: advice.message });
  }
}
