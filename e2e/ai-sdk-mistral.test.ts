import { createRequire } from "node:module";
import { join } from "node:path";
import { createGuardian } from "@context-guardian/hooks/ai-sdk";
import { expect, onTestFinished, test } from "vitest";
import { handoff, heard, play, work } from "./rig/agent.ts";
import { chatApi } from "./rig/chat-api.ts";
import { fetchPackages } from "./rig/fetch.ts";
import { cacheBreaks } from "./rig/prefix.ts";
import { serve } from "./rig/scripted-model.ts";
import { specOf } from "./rig/versions.ts";

test("through Mistral's provider, no message in the user's role follows a tool's result", async () => {
  const modules = fetchPackages(specOf("ai", "newest"), "@ai-sdk/mistral@4.0.87");
  const { resolve } = createRequire(join(modules, "index.js"));
  const { jsonSchema, stepCountIs, streamText } = await import(resolve("ai"));
  const { createMistral } = await import(resolve("@ai-sdk/mistral"));
  const save = { tokens: 87_000, tools: [{ name: "save_handoff", input: { handoff: handoff("MISTRAL") } }] };
  const { url, requests, close } = await serve(
    chatApi("path"),
    play([work(76_000), work(86_000), save, work(9000)]),
  );
  onTestFinished(close);

  const { tools, prepareStep } = createGuardian({ window: 110_000, limit: 100_000 }).conversation("a");
  const bash = { inputSchema: jsonSchema({ type: "object" }), execute: () => ({ exitCode: 0 }) };
  const result = streamText({
    model: createMistral({ baseURL: url, apiKey: "dummy" })("scripted"),
    prompt: "Add a discount.",
    tools: { ...tools, bash },
    prepareStep,
    stopWhen: stepCountIs(9),
  });

  expect(await result.text).toBe("Finished.");
  expect(requests.map(heard)).toEqual(["-", "headsUp", "due", "restore", "-"]);
  for (const { items } of requests) expect(items.map(({ role }) => role).join()).not.toContain("tool,user");
  expect(cacheBreaks(requests.map(({ items }) => items))).toEqual([3]);
});
