import { type Reply, requestOf, respond } from "./script.ts";

export interface Message {
  role: "user" | "assistant" | "tool";
  content: string;
}

/** Where your own call to a provider goes. */
export async function callModel(messages: Message[], tools: Array<{ name: string }>): Promise<Reply> {
  const reply = respond(
    requestOf(messages.map(({ role, content }) => ({ isModel: role === "assistant", text: content }))),
  );
  const unknown = reply.calls.find((call) => !tools.some(({ name }) => name === call.name));
  if (unknown) throw new Error(`The model was not offered ${unknown.name}`);
  return reply;
}
