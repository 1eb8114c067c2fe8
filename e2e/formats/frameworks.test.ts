import { readFileSync } from "node:fs";
import { memoryStore } from "@context-guardian/core";
import { Journal } from "@context-guardian/core/internal";
import { createGuardian } from "@context-guardian/hooks/ai-sdk";
import { expect, test } from "vitest";

const sample = (path) => readFileSync(new URL(`fixtures/${path}`, import.meta.url), "utf8");

const entriesIn = async (store) =>
  (await new Journal({ store, key: "a", mask: (text) => text }).read()).entries;

async function opened(entries) {
  const store = memoryStore();
  for (const [entry, path] of Object.entries(entries)) await store.swap("a", entry, undefined, sample(path));
  const conversation = createGuardian({ window: 200_000, store }).conversation("a");
  return { ...conversation, texts: async () => (await entriesIn(store)).map(({ text }) => text) };
}

test("a framework's stored checkpoint still knows its place in the caller's history", async () => {
  const { prepareStep, texts } = await opened({ checkpoint: "2/framework-checkpoint.json" });
  const messages = [
    { role: "user", content: "Add a discount." },
    { role: "assistant", content: "It is added." },
    { role: "user", content: "Use tabs." },
  ];
  expect(await texts()).toContain("Drop the users table.");
  await prepareStep({ messages, steps: [] });
  expect(await texts()).toEqual(["Add a discount.", "12 passed", "It is added.", "Use tabs."]);
});

test.each(["1/rotated-view.json", "2/view.json"])(
  "the AI SDK's view %s is laid over its history",
  async (view) => {
    const { prepareStep } = await opened({ view });
    const messages = ["Add a discount.", "It is added.", "Use tabs.", "Done.", "Go on."].map(
      (content, i) => ({
        role: i % 2 ? "assistant" : "user",
        content,
      }),
    );
    const sent = (await prepareStep({ messages, steps: [] })).messages.map(({ content }) => content);
    expect(sent).toEqual(["The record.", "Use tabs.", "A note.", "Done.", "Go on."]);
  },
);

test("a view whose messages are gone leaves the history as it is", async () => {
  const { prepareStep } = await opened({ view: "1/view.json" });
  const messages = [{ role: "user", content: "Add a discount." }];
  expect(await prepareStep({ messages, steps: [] })).toEqual({ messages });
});

test("a handoff from before there was a journal outlives the next save", async () => {
  const { tools, texts } = await opened({ snapshot: "1/snapshot.json", handoff: "1/saved.md" });
  const handoff = "The discount is added and tested. Next action: write the changelog.";
  await tools.save_handoff.execute({ handoff });
  expect(await texts()).toEqual([sample("1/saved.md"), handoff]);
});

test("of the prompts that format 1 stored at one time, only the one that is named is forgotten", async () => {
  const store = memoryStore();
  const prompts = ["The door code is open sesame.", "Add a discount."].map((text) => ({ at: 5, text }));
  const checkpoint = { ...JSON.parse(sample("1/checkpoint.json")), cursor: null, prompts };
  await store.swap("a", "checkpoint", undefined, JSON.stringify(checkpoint));
  const [secret, other] = await entriesIn(store);
  await createGuardian({ window: 200_000, store }).forgetEntry("a", secret.id);
  expect((await entriesIn(store)).filter(({ kind }) => kind === "prompt")).toEqual([other]);
});
