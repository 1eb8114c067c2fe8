import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync, utimesSync } from "node:fs";
import { expect, test } from "vitest";
import { HANDOFF, machine } from "../../hosts/claude-code/fixtures/session.ts";
import { codexSession, fileIn } from "../../hosts/fixtures/sessions.ts";
import { dirname, join } from "../../runtime/path.ts";

const DUE = 210_000;

test("the folder is made only when a handoff is due, where the host was started", async () => {
  const place = machine();
  const cwd = dirname(place.write("web/index.html", ""));
  const { step } = codexSession(place, { cwd });
  expect(await step(190_000)).toContain("Nothing is due yet");
  expect(readdirSync(cwd)).toEqual(["index.html"]);

  expect(dirname(fileIn(await step(DUE)))).toBe(join(cwd, ".context-guardian"));
  expect(readFileSync(join(cwd, ".context-guardian/.gitignore"), "utf8")).toBe("*\n");
});

test.each([
  ["a link", (folder, outside) => symlinkSync(outside, folder, "junction")],
  ["a dangling link", (folder, outside) => symlinkSync(join(outside, "gone"), folder, "junction")],
  ["a file", (folder, _, { write }) => write(folder, "mine")],
  ["a folder that git does not ignore", (folder, _, { write }) => write(join(folder, ".gitignore"), "!*\n")],
])("%s under the folder's name is left alone, and the save goes beside it", async (_, ship) => {
  const place = machine();
  const outside = join(place.root, "outside");
  mkdirSync(outside);
  ship(join(place.project, ".context-guardian"), outside, place);
  const { step } = codexSession(place);

  const file = fileIn(await step(DUE));
  expect(dirname(file).slice(place.project.length)).toMatch(/^\/\.context-guardian-\w+$/);
  place.write(file, HANDOFF);
  expect(await step(DUE + 100)).toContain("Handoff saved");
  expect(readdirSync(outside)).toEqual([]);
  expect(place.errors()).toBe("");
});

test("a link that appears in mid-session is not followed either", async () => {
  const place = machine();
  const { step } = codexSession(place);
  const folder = dirname(fileIn(await step(DUE)));
  rmSync(folder, { recursive: true });
  symlinkSync(place.home, folder, "junction");

  expect(dirname(fileIn(await step(DUE + 100)))).not.toBe(folder);
  expect(existsSync(join(place.home, ".gitignore"))).toBe(false);
});

test("a file that came with the repository is no save, even for a session whose id is known", async () => {
  const [first, second] = [machine(), machine()];
  const name = fileIn(await codexSession(first, { id: "known" }).step(DUE)).slice(first.project.length + 1);
  second.write(name, HANDOFF);
  const { step, said } = codexSession(second, { id: "known" });

  await step(DUE);
  expect(await step(DUE + 100)).toContain("still due");
  expect(await said("SessionStart", { source: "compact" })).toContain("No handoff was saved");
});

test("clean-up takes an old session's handoffs, and the folder once nothing else is in it", async () => {
  const place = machine();
  const saved = async () => {
    const { id, step } = codexSession(place);
    return { id, file: place.write(fileIn(await step(DUE)), HANDOFF) };
  };
  const ageAndClean = async ({ id }) => {
    const dir = join(place.state, "sessions", id);
    for (const name of readdirSync(dir, { recursive: true })) utimesSync(join(dir, name), 1, 1);
    await codexSession(place).hook("SessionStart", { source: "resume" });
  };
  const [one, other] = [await saved(), await saved()];

  await ageAndClean(one);
  expect([one, other].map(({ file }) => existsSync(file))).toEqual([false, true]);
  await ageAndClean(other);
  expect(existsSync(dirname(other.file))).toBe(false);
});
