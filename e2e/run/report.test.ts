import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { bash, handoff, play, save, work, write } from "../rig/agent.ts";
import { connectModel } from "../rig/claude.ts";
import { loggedErrors, sandbox } from "../rig/fixture.ts";
import { cli } from "../rig/process.ts";
import { eventsOf, run } from "../rig/run.ts";

const says = (text: string) => ({ tokens: 20_000, text });
const calls = (...tools) => ({ tokens: 20_000, tools });
const DONE = says("STATUS: done");

const QUEUE = `# Tonight

Never push.

- [ ] Paint the door
but only its outside
- [ ] Paint the fence
- [ ] Paint the gate
- [ ] Paint the shed
`;
const CHECK = 'if test -e drips.txt; then echo "drips on the" path; exit 1; fi';

test("a queue of four: done, done after a failed check, blocked, and denied; then the answer", async () => {
  const box = sandbox();
  const queue = box.write("TASKS.md", QUEUE);
  const { requests } = await connectModel(
    box,
    play([
      calls(bash("echo red > door.txt && git add door.txt && git commit -m Door")),
      says("The door is red.\nSTATUS: done"),
      calls(bash("touch fence.txt drips.txt")),
      DONE,
      calls(bash("rm drips.txt")),
      says("Wiped up.\nSTATUS: done"),
      says("STATUS: blocked Which colour: 1) teal or 2) ochre?"),
      calls(write(join(box.project, "shed.txt"), "brown")),
      DONE,
    ]),
  );
  const args = ["--queue", "TASKS.md", "--check", CHECK];
  const { status, stdout } = await run(box, [...args, "--json"]);

  expect(status).toBe(2);
  const ticked = QUEUE.replace("[ ]", "[x]").replace("[ ]", "[x]");
  expect(readFileSync(queue, "utf8")).toBe(ticked);
  expect(requests.filter(({ text }) => !text.includes("Never push."))).toEqual([]);
  expect(requests[0].text).toContain("Paint the door\nbut only its outside");
  expect(requests[0].text).not.toContain("fence");
  expect(requests[4].latest).toMatch(/check failed \(exit status 1\).*drips on the path/s);

  const [report] = eventsOf(stdout, "report");
  expect(report.tasks).toMatchObject([
    {
      title: "Paint the door",
      outcome: "done",
      contexts: 1,
      filesEdited: ["door.txt"],
      check: { passed: true, attempts: 1 },
      denied: [],
      message: "The door is red.\nSTATUS: done",
    },
    { outcome: "done", filesEdited: ["fence.txt"], check: { passed: true, attempts: 2 } },
    { outcome: "blocked", reason: "Which colour: 1) teal or 2) ochre?", filesEdited: [], check: null },
    { outcome: "blocked", filesEdited: [], denied: [{ tool: "Write", input: "shed.txt" }] },
  ]);
  // Every response costs the same.
  const [{ cost }] = eventsOf(stdout, "end");
  expect(report.tasks.map((task) => Math.round((9 * task.cost) / cost))).toEqual([2, 4, 1, 2]);
  expect(readFileSync(report.path, "utf8")).toMatch(
    /Done \(line 5\): Paint the door.*passed after 1 failure.*Blocked \(line 8\).*teal.*Blocked, 1 call denied.*Write: shed\.txt.*2 tasks done, 2 left/s,
  );

  const rows = JSON.parse((await cli(box, ["sessions", "--json"])).stdout).reverse();
  expect(rows.map(({ state }) => state)).toEqual(["done", "done", "blocked", "blocked"]);
  expect(rows.map((row) => row.cost)).toEqual(report.tasks.map((task) => expect.closeTo(task.cost, 3)));
  expect((await cli(box, ["sessions"])).stdout).toMatch(
    /blocked +Paint the gate.*\n.*Which colour: 1\) teal/,
  );
  expect(JSON.parse((await cli(box, ["resume", "--json"])).stdout).session).toBe(rows[3].session);

  writeFileSync(queue, ticked.replace("gate\n", "gate\n  Take option 2.\n"));
  const next = await connectModel(
    box,
    play([
      work(145_000),
      save(146_000, handoff("GATE")),
      says("Handed off."),
      DONE,
      calls(write(join(box.project, "shed.txt"), "brown")),
      DONE,
    ]),
  );
  const second = await run(box, args, { args: ["--allowedTools", "Write,Bash"] });
  expect(next.requests[0].text).toMatch(/1\) teal or 2\) ochre\?.*answer.*Take option 2\./s);
  expect(next.requests[3].text).toMatch(/teal or 2\) ochre.*Take option 2\..*Handoff GATE/s);
  expect(next.requests[4].text).toContain("denied permission to edit shed.txt");
  expect(second.stdout).toMatch(/Report, kept in .*Done \(line 10\): Paint the shed.*Edited +shed\.txt/s);
  expect(readFileSync(queue, "utf8")).not.toContain("[ ]");
  expect(second.status).toBe(0);
  expect((await cli(box, ["sessions"])).stdout).toContain("4 tasks: 4 done.");
  expect(await cli(box, ["resume"])).toMatchObject({ status: 1, stdout: "" });
  expect(loggedErrors(box)).toBe("");
});

test("a check that keeps failing blocks the item, even if the agent ticks it; a project cannot set one", async () => {
  const box = sandbox();
  const queue = box.write("TASKS.md", "- [ ] Paint the door\n");
  box.write(join(box.home, ".config/context-guardian/config.json"), { check: "echo still wet; exit 7" });
  box.write(".context-guardian.json", { check: "touch ran" });
  const tick = bash("echo '- [x] Paint the door' > TASKS.md");
  const { requests } = await connectModel(box, play([calls(tick), DONE, DONE, DONE, DONE]));
  const { status, stdout, stderr } = await run(box, ["--queue", "TASKS.md", "--check-retries", "1"]);

  expect(requests).toHaveLength(3);
  expect(stdout).toMatch(/Check +failed 2 times \(exit status 7\).*\n +still wet\n/);
  expect(stderr).toContain('"check" is allowed only in your own config');
  expect(existsSync(join(box.project, "ran"))).toBe(false);
  expect(readFileSync(queue, "utf8")).toBe("- [ ] Paint the door\n");
  expect(status).toBe(2);

  expect((await run(box, ["--queue", "TASKS.md", "--no-check"])).status).toBe(0);
});

test("a denied call that the agent worked around is reported, and the task is done", async () => {
  const box = sandbox();
  await connectModel(
    box,
    play([calls(write(join(box.project, "a.txt"), "a")), calls(bash("echo a > a.txt")), DONE]),
  );
  const { status, stdout } = await run(box, ["Write a file"]);
  expect(stdout).toMatch(/Done, 1 call denied: Write a file\n +Denied +Write: a\.txt\n/);
  expect(status).toBe(0);
});
