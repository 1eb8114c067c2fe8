import fc from "fast-check";
import { expect, test } from "vitest";
import { Journal } from "../journal/journal.ts";
import { maskCommonSecrets } from "../secrets/mask.ts";
import { memoryStore } from "../store.ts";
import { createGuardian } from "./guardian.ts";
import { keepHistory } from "./history.ts";

/** A capital is a prompt, a small letter a reply with no id, a digit a tool's result, and `*` a message of ours. */
function messageOf(word) {
  if (word === "*") return { role: "user", events: () => [] };
  if (/^[A-Z]/.test(word)) return { role: "user", prompt: word, events: () => [] };
  if (/^[a-z]/.test(word))
    return { role: "assistant", reply: word, events: () => [{ type: "reply", text: word }] };
  return { role: "tool", key: word, events: () => [{ type: "tool", tool: "run", input: "", output: word }] };
}

async function journalAfter(histories, store = memoryStore()) {
  const journal = new Journal({ store, key: "a", mask: maskCommonSecrets });
  for (const history of histories) {
    const messages = history.split(" ").map(messageOf);
    await keepHistory(journal, messages, messages.length);
  }
  return (await journal.read()).entries.map(({ text }) => text).join(" ");
}

test.each([
  ["grows", ["A", "A 1", "A 1", "A 1 a B", "A 1 a B 2"], "A 1 a B 2"],
  ["repeats its words", ["Y", "Y a Y", "Y a Y a Y"], "Y a Y a Y"],
  ["is a sliding window", ["A 1 a B", "a B b C", "C c D", "d E"], "A 1 a B b C c D d E"],
  ["keeps its first prompt and its end", ["A a B 1 b C 2", "A 2 3", "A 3 c D"], "A a B 1 b C 2 3 c D"],
  ["loses its tool results", ["A 1 2", "A a B"], "A 1 2 a B"],
  ["starts with the caller's summary", ["A a B b C", "S x C c D"], "A a B b C c D"],
  ["starts with our record", ["Y a B 1", "* 2 b Y"], "Y a B 1 2 b Y"],
  ["is rewound", ["A 1 a B 2 b C", "A 1 a D"], "A 1 a D"],
  ["is rewound, to words that came later", ["A a B b Y", "A a Y"], "A a Y"],
  ["is rewound after a rotation", ["A 1", "* 2 B 3", "* 2 C"], "A 1 2 C"],
  ["is only its newest prompt", ["A", "A 1", "B", "C", "C 2"], "A 1 B C 2"],
  ["is a fixed prompt and the newest", ["X A", "X A 1", "X B", "X B 2", "X C"], "X A 1 B 2 C"],
  ["is a summary and the newest prompt", ["A a B 1", "S C"], "A a B 1 S C"],
  ["keeps its first prompt and last reply", ["A a B b C", "A c D", "A d E"], "A a B b C c D d E"],
  ["keeps its first prompt and last result", ["A a B 1", "A 2", "A 3"], "A a B 1 2 3"],
  ["is a window on replies that are all alike", ["A a B", "a C", "a D"], "A a B a C a D"],
  ["is a window that opens with the first words again", ["Y a B b Y", "Y c D"], "Y a B b Y c D"],
  ["has a middle prompt edited", ["A a B b C 1", "A a D b C 1"], "A a D b C 1"],
  ["is answered anew", ["A a B 1", "A a B", "A a B 2"], "A a B 2"],
  ["goes back to an earlier branch", ["A a B 1", "A a C 2", "A a B 1 b D"], "A a B 1 b D"],
])("a history that %s", async (_, histories, expected) => {
  expect(await journalAfter(histories)).toBe(expected);
});

test("prompts that were stored masked, with no trail, are not doubled", async () => {
  const store = memoryStore();
  await createGuardian({ limit: 100_000, store }).prompt("a", ["PASSWORD=tr0ub4dor99", "B"]);
  expect(await journalAfter(["PASSWORD=tr0ub4dor99 a B b C"], store)).toBe("PASSWORD=[masked] B b C");
});

test("after any rewinds that leave the first prompt, the journal has the prompts of the last history", async () => {
  const turn = fc.record({ back: fc.nat(3), prompt: fc.constantFrom("A", "B", "Y"), tools: fc.boolean() });
  const property = fc.asyncProperty(fc.array(turn, { minLength: 1, maxLength: 12 }), async (turns) => {
    const [standing, histories] = [[], []];
    for (const [i, { back, prompt, tools }] of turns.entries()) {
      standing.splice(Math.max(1, standing.length - (back > 1 ? back - 1 : 0)));
      const history = [...standing.flat(), prompt].join(" ");
      histories.push(history, ...(tools ? [`${history} ${i}`] : []));
      standing.push([prompt, ...(tools ? [`${i}`] : []), `r${i}`]);
    }
    expect((await journalAfter(histories)).match(/[A-Z]/g)).toEqual(standing.map(([prompt]) => prompt));
  });
  await fc.assert(property, { seed: 1, numRuns: 300 });
});

test("however a history is trimmed, every prompt stays", async () => {
  const turn = fc.record({ head: fc.nat(1), tail: fc.integer({ min: 1, max: 6 }), tools: fc.boolean() });
  const property = fc.asyncProperty(fc.array(turn, { minLength: 1, maxLength: 10 }), async (turns) => {
    const [whole, histories] = [[], []];
    for (const [i, { head, tail, tools }] of turns.entries()) {
      for (const word of [`P${i}`, ...(tools ? [`${i}`] : [])]) {
        whole.push(word);
        histories.push(whole.filter((_, at) => at < head || at >= whole.length - tail).join(" "));
      }
      whole.push(`r${i}`);
    }
    expect((await journalAfter(histories)).match(/P\d/g)).toEqual(turns.map((_, i) => `P${i}`));
  });
  await fc.assert(property, { seed: 1, numRuns: 300 });
});
