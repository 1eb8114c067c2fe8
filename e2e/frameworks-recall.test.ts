// On each real framework, a tool's output from the first context is found in the third.
import { memoryStore } from "@context-guardian/core";
import { createGuardian as forAgentSdk } from "@context-guardian/hooks/agent-sdk";
import { createGuardian as forAiSdk } from "@context-guardian/hooks/ai-sdk";
import { createGuardian as forLangChain } from "@context-guardian/hooks/langchain";
import { redisStore } from "@context-guardian/hooks/redis";
import { Redis } from "ioredis";
import { describe, expect, onTestFinished, test } from "vitest";
import { runSteps } from "../packages/hooks/src/frameworks/ai-sdk/fixtures/model.ts";
import { agentOn } from "../packages/hooks/src/frameworks/langchain/fixtures/agent.ts";
import { play } from "./rig/agent.ts";
import { connectModel } from "./rig/claude.ts";
import { sandbox } from "./rig/fixture.ts";
import { hasRedis, NO_REDIS, startRedis } from "./rig/redis.ts";

const TASK = "Find out why the checkout fails.";
const OUTPUT = "CartTotal.tsx:406 overflows in commit 9f3c2ab, 金额溢出, with DB_PASSWORD=tr0ub4dor99";
const save = (n) => [
  "save_handoff",
  { handoff: `Part ${n} of the work is done and tested. Next action: start on part ${n + 1}.` },
];

/** Each is a count, a tool and its input. Only the first `read` gives the output. */
const STEPS = [
  [20_000, "read", {}],
  [150_000, "read", {}],
  [151_000, ...save(1)],
  [20_000, "read", {}],
  [150_000, "read", {}],
  [151_000, ...save(2)],
  [20_000, "recall", { query: "cart total overflow" }],
];

/** Each plays the steps, and returns the text of every request to the model. */
const FRAMEWORKS = {
  "the AI SDK": (store, read) =>
    runSteps(forAiSdk({ window: 200_000, limit: 167_000, store }).conversation("a"), TASK, STEPS, read),

  async LangChain(store, onRead) {
    const replies = STEPS.map(([tokens, name, args]) => [tokens, { name, args }]);
    const guardian = forLangChain({ window: 200_000, limit: 167_000, store });
    const { agent, requests, text } = agentOn(guardian, replies, { onRead });
    await agent.invoke({ messages: TASK }, { recursionLimit: 100 });
    return requests.map((_, i) => text(i));
  },

  async "the Agent SDK"(store, read) {
    const box = sandbox();
    const moves = STEPS.map(([tokens, name, input], i) => ({
      tokens,
      tools: [
        name === "read"
          ? { name: "Bash", input: { command: `cat ${box.write(`${i}.log`, read())}` } }
          : { name: `mcp__context-guardian__${name}`, input },
      ],
    }));
    const { requests } = await connectModel(box, play(moves));
    // No tool is allowed: `cat` needs no permission inside the project, and ours must need none either.
    const options = { env: box.env, cwd: box.project, model: "claude-sonnet-4-6", permissionMode: "default" };
    for await (const _ of forAgentSdk({ store }).query({ prompt: TASK, options }));
    return requests.map(({ text }) => text);
  },
};

async function storeOnRedis() {
  const server = await startRedis();
  const redis = new Redis(server.url);
  onTestFinished(() => redis.quit().then(server.stop));
  return redisStore(redis);
}

describe.each(Object.keys(FRAMEWORKS))("%s", (framework) => {
  test.for(["memory", "Redis"])(
    "recalls output from two contexts ago, on the %s store",
    async (kind, { skip }) => {
      skip(kind === "Redis" && !hasRedis(), NO_REDIS);
      const store = kind === "Redis" ? await storeOnRedis() : memoryStore();
      const outputs = [OUTPUT];
      const requests = await FRAMEWORKS[framework](store, () => outputs.shift() ?? "nothing new");

      const [opening, answer] = requests.slice(-2);
      expect(opening).toMatch(/Find out why the checkout fails.*Part 2 of the work/s);
      expect(opening).toMatch(
        framework === "the Agent SDK" ? /mcp__context-guardian__recall/ : /recall tool/,
      );
      // The record may hold that output too, so only what follows it is looked at.
      expect(answer.split("[context-guardian:restore]").at(-1)).toMatch(
        /Recall:.*context 1.*9f3c2ab, 金额溢出, with DB_PASSWORD=\[masked\]/s,
      );
    },
  );
});
