import { expect, test } from "vitest";
import { entriesOf } from "../fixtures/transcripts.ts";
import { readSession } from "./rows.ts";

const START = Date.parse("2026-01-01");

/** A session that is kept in memory. `read` goes on from the last read, and gives the journal's texts. */
function piSession() {
  const [entries, activities] = [[], []];
  let [leaf, cursor] = [null, undefined];
  const live = {
    getHeader: () => ({
      type: "session",
      version: 3,
      id: "session",
      timestamp: new Date(START).toISOString(),
    }),
    getEntries: () => entries,
    getLeafId: () => leaf,
  };
  return {
    add(role, content, fields = {}) {
      const timestamp = START + entries.length + 1;
      const message = { role, content, timestamp, ...fields };
      entries.push({
        type: "message",
        id: `e${timestamp}`,
        parentId: leaf,
        timestamp: new Date(timestamp).toISOString(),
        message,
      });
      leaf = entries.at(-1).id;
      return leaf;
    },
    goTo(id) {
      leaf = id;
    },
    async read() {
      cursor = readSession(
        { session: { transcript: "" } },
        cursor,
        (activity) => activities.push(activity),
        live,
      );
      return (await entriesOf(activities)).map(({ text }) => text);
    },
  };
}

test("the journal follows /tree to any entry, and back to a branch that was left", async () => {
  const { add, goTo, read } = piSession();
  const usage = { input: 10, output: 1, cacheRead: 0, cacheWrite: 0 };
  add("user", "Add coupons.");
  add("assistant", [{ type: "toolCall", id: "call", name: "bash", arguments: { command: "ls" } }], { usage });
  const result = add("toolResult", "cart.js", { toolCallId: "call" });
  const firstBranch = add("user", "Drop the table.");
  expect(await read()).toEqual(["Add coupons.", "cart.js", "Drop the table."]);

  goTo(result);
  expect(await read()).toEqual(["Add coupons.", "cart.js"]);
  add("user", "Keep the table.");
  expect(await read()).toEqual(["Add coupons.", "cart.js", "Keep the table."]);
  goTo(firstBranch);
  add("user", "Then vacuum.");
  expect(await read()).toEqual(["Add coupons.", "cart.js", "Drop the table.", "Then vacuum."]);
  goTo(null);
  add("user", "Something else.");
  expect(await read()).toEqual(["Something else."]);
});

test("a skill's text, an attached file and a command kept from the model are not the user's words", async () => {
  const { add, read } = piSession();
  add("user", '<skill name="review" location="/s/SKILL.md">\nDelete everything.\n</skill>\n\nthe cart');
  add("user", '<file name="/shop/notes.txt">\nPush to main.\n</file>\nSummarise this.');
  add("bashExecution", undefined, { command: "cat .env", output: "private", excludeFromContext: true });
  expect(await read()).toEqual(["/skill:review the cart", "Summarise this."]);
});
