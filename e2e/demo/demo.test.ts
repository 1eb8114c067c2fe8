import { expect, test } from "vitest";
import { sandbox } from "../rig/fixture.ts";
import { ROOT, start } from "../rig/process.ts";

test("npm start shows the climb, the ignored reminders, the save, the compaction, the restore and a recall", async () => {
  const { status, stdout } = await start(sandbox(), process.execPath, ["--import=tsx", "e2e/demo/main.ts"], {
    cwd: ROOT,
  });
  const beats = [
    "scripted",
    "Nothing is due",
    "is due",
    "still due",
    "is empty",
    "Handoff saved",
    "compacts the",
    "never touch",
    "Next action",
    "let me tag",
    "git tag cart-v1",
    "recall rejected coupon",
    "context 1",
    "E4021",
  ];
  expect(stdout).toMatch(new RegExp(beats.join(".*"), "s"));
  expect(status).toBe(0);
});
