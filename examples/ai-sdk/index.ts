import { createGuardian } from "@context-guardian/hooks/ai-sdk";
import { generateText, stepCountIs, tool } from "ai";
import * as z from "zod";
import { model } from "../scripted/ai-sdk.ts";
import { migrate, TASK } from "../scripted/script.ts";

const tools = { migrate: tool({ inputSchema: z.object({ table: z.number() }), execute: migrate }) };

const guardian = createGuardian({ window: 200_000 });
const guarded = guardian.conversation("migration");
const { text } = await generateText({
  model,
  prompt: TASK,
  tools: { ...tools, ...guarded.tools },
  prepareStep: guarded.prepareStep,
  stopWhen: stepCountIs(100),
});
console.log(text);
