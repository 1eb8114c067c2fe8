import { mkdirSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { prompt } from "../../hosts/claude-code/fixtures/rows.ts";
import { claudeFormat } from "../../hosts/claude-code/rows/index.ts";
import { codexFormat } from "../../hosts/codex/rows/index.ts";
import { transcriptIn } from "../../hosts/fixtures/transcripts.ts";
import { geminiFormat } from "../../hosts/gemini/rows/index.ts";

const prompts = (transcript) => transcript.ofType("prompt").map(({ text }) => text);

test("each row is reported once, also after its file has moved to another folder", () => {
  const transcript = transcriptIn(claudeFormat(false))
    .write(prompt("One"))
    .read()
    .write(prompt("Two"))
    .read();
  mkdirSync(join(transcript.folder, "worktree"));
  const moved = join(transcript.folder, "worktree/session.jsonl");
  renameSync(transcript.path, moved);
  transcript.path = moved;
  expect(prompts(transcript.write(prompt("Three")))).toEqual(["One", "Two", "Three"]);
});

test("a file that was written afresh is read from its start", () => {
  const transcript = transcriptIn(claudeFormat(false))
    .write(prompt("A long first prompt"), prompt("Two"))
    .read();
  writeFileSync(transcript.path, "");
  expect(prompts(transcript.write(prompt("New"))).at(-1)).toBe("New");
});

test.each([
  ["one JSON document", geminiFormat, [JSON.stringify({ sessionId: "a", messages: ["Hello"] }, null, 2)]],
  ["rows of another shape", claudeFormat(false), [{ kind: "said", words: "Hello" }]],
  ["rows of unknown types", codexFormat, Array(40).fill({ type: "entry", payload: { words: "Hello" } })],
  ["messages of another shape", claudeFormat(false), [{ type: "user", message: { parts: ["Hello"] } }]],
])("a transcript that is %s is named as not understood", (_, format, rows) => {
  const [{ what }] = transcriptIn(format).write(rows).ofType("unreadable");
  expect(what).toContain(format.name);
});

test("a transcript that is missing, or holds only its opening rows, is not", () => {
  const transcript = transcriptIn(claudeFormat(false));
  expect(transcript.ofType("unreadable")).toEqual([]);
  expect(transcript.write({ type: "mode", sessionId: "a" }).ofType("unreadable")).toEqual([]);
});
