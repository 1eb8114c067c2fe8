import { createGuardian } from "@context-guardian/hooks/langchain";
import { createAgent, tool } from "langchain";
import * as z from "zod";
import { model } from "../scripted/langchain.ts";
import { migrate, TASK } from "../scripted/script.ts";

const tools = [tool(migrate, { name: "migrate", schema: z.object({ table: z.number() }) })];

const guardian = createGuardian({ window: 200_000 });
const agent = createAgent({ model, tools, middleware: [guardian.middleware] });
const { messages } = await agent.invoke({ messages: TASK }, { recursionLimit: 300 });
console.log(messages.at(-1)?.text);
