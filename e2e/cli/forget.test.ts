import { appendFileSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import {
  boundary,
  lines,
  prompt,
  response,
  use,
} from "../../packages/hooks/src/hosts/claude-code/fixtures/rows.ts";
import { loggedErrors, sandbox } from "../rig/fixture.ts";
import { cli } from "../rig/process.ts";

const SECRET = "open sesame";
const WORDS = `The door code is ${SECRET}, ${"and there is much more to say. ".repeat(600)}So mind the ${SECRET} code.`;

/** A Claude Code session whose hooks are called through the built CLI. */
function session(box, id, cwd = box.project) {
  const transcript = box.write(join(box.root, `${id}.jsonl`), "");
  const append = (...rows) => appendFileSync(transcript, lines(rows));
  const hook = async (hook_event_name, fields = {}) => {
    const stdin = JSON.stringify({
      hook_event_name,
      session_id: id,
      transcript_path: transcript,
      cwd,
      ...fields,
    });
    return (await cli(box, ["hook"], { stdin, cwd })).stdout;
  };
  return {
    transcript,
    hook,
    async type(text) {
      await hook("UserPromptSubmit", { prompt: text });
      append(prompt(text));
    },
    step(used, call = use()) {
      append(response(used, [call]));
      return hook("PostToolBatch", { tool_calls: [call] });
    },
    async compact() {
      append(boundary());
      return hook("SessionStart", { source: "compact" });
    },
    append,
  };
}

const filesWith = (folder, text) =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .map((each) => (each.isFile() ? join(each.parentPath, each.name) : ""))
    .filter((path) => path && readFileSync(path, "utf8").includes(text));

const idOf = async (box, words) =>
  JSON.parse((await cli(box, ["recall", "--project", "--json", words])).stdout).results.find(
    ({ kind }) => kind === "prompt",
  ).id;

test("forget --text leaves no copy in any project, and none comes back from a transcript", async () => {
  const box = sandbox();
  box.write(".context-guardian.json", { handoff: { path: "NEXT.md" } });
  const first = session(box, "first");
  await first.type(WORDS);
  await first.step(145_000);
  const file_path = box.write("NEXT.md", `The cart is done. Next, add the discount to checkout.\n${WORDS}`);
  await first.step(146_000, use("Write", { file_path }));
  await first.hook("SessionEnd");

  const elsewhere = join(box.write(join(box.root, "other/.git/HEAD"), ""), "../..");
  const next = session(box, "next", elsewhere);
  await next.type((await cli(box, ["resume", "--session=first"], { cwd: elsewhere })).stdout);
  await next.compact();
  box.write(join(box.state, "sessions/first/main/checkpoint.corrupt"), WORDS);

  const { stdout } = await cli(box, ["forget", "--text"], { stdin: `\ufeff${SECRET}\r\n` });
  expect(stdout).toMatch(/session first: prompt p.*NEXT\.md/s);
  expect(stdout).not.toContain(SECRET);
  expect([...filesWith(box.state, SECRET), ...filesWith(box.project, SECRET)]).toEqual([]);
  expect(readFileSync(file_path, "utf8")).toBe(
    `The cart is done. Next, add the discount to checkout.\n${WORDS.replaceAll(SECRET, "[forgotten]")}`,
  );
  expect(loggedErrors(box)).toBe("");

  // The changed handoff is no second one, and a checkpoint that is rebuilt still knows what was forgotten.
  await first.step(147_000, use("Bash", { command: "cat NEXT.md" }));
  box.write(join(box.state, "sessions/first/main/checkpoint.json"), "{");
  expect(await first.compact()).not.toMatch(/sesame|since replaced/);
  symlinkSync(first.transcript, join(box.root, "link.jsonl"));
  for (const where of ["--project", "--session=next", `--transcript=${join(box.root, "link.jsonl")}`])
    expect((await cli(box, ["recall", where, "door code"])).stdout).not.toContain(SECRET);
  expect(filesWith(box.state, SECRET)).toEqual([]);
});

test("forget takes an id that was shown from a transcript, and was not stored yet", async () => {
  const box = sandbox();
  const ended = session(box, "ended");
  await ended.hook("SessionEnd");
  ended.append(prompt(WORDS));
  await cli(box, ["forget", await idOf(box, "door code")]);
  expect((await cli(box, ["checkpoint"])).stdout).not.toContain(SECRET);
});

test("recall finds nothing of a turn that was taken back", async () => {
  const box = sandbox();
  const own = session(box, "rewound");
  await own.hook("SessionStart", { source: "startup" });
  own.append(prompt("Add a discount.", { parentUuid: null }), prompt(WORDS, { parentUuid: "reply" }));
  const id = await idOf(box, "door code");
  await cli(box, ["checkpoint"]);
  own.append(prompt("Leave the door alone.", { parentUuid: "reply" }));
  for (const args of [["door"], [], ["--project", "door"], ["--transcript", own.transcript, "door"]]) {
    const { stdout } = await cli(box, ["recall", ...args]);
    expect(stdout).toContain("Leave the door alone.");
    expect(stdout).not.toContain(SECRET);
  }
  expect((await cli(box, ["recall", "--id", id])).stdout).toBe("");
});
