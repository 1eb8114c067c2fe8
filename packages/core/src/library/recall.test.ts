import { expect, test } from "vitest";
import { createGuardian } from "./guardian.ts";

test("output of the first context is found in the third, in its own conversation, until it is forgotten", async () => {
  const guardian = createGuardian({ limit: 100_000, recallTool: "search_past" });
  const output = `quota 4711 exceeded for ghp_${"a1B2".repeat(9)}`;
  await guardian.record("shop", [{ type: "tool", tool: "deploy", input: { to: "staging" }, output }]);
  await guardian.reset("shop");
  expect(await guardian.reset("shop")).toContain("the search_past tool");
  expect(guardian.recallTool.name).toBe("search_past");

  const answer = await guardian.recall("shop", { query: "quotas" });
  expect(answer).toMatch(/tool output, context 1.*staging.*quota 4711 exceeded for \[masked\]/s);
  expect(await guardian.recall("other", "quotas")).toContain("no match");

  await guardian.record("shop", [{ type: "tool", tool: "search_past", input: "quotas", output: answer }]);
  await guardian.forgetEntry("shop", /#1 (\w+)/.exec(answer)?.[1] ?? "");
  expect(await guardian.recall("shop", "quotas")).toContain("no match");
});
