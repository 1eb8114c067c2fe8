import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { bash, handoff, namedFile, play, read, work, write } from "../rig/agent.ts";
import { connectModel } from "../rig/claude.ts";
import { loggedErrors, sandbox } from "../rig/fixture.ts";
import { until } from "../rig/process.ts";
import { eventsOf, gitIn, run } from "../rig/run.ts";

const QUEUE =
  "\uFEFF# Tonight\r\n\r\n- [x] Paint the shed\r\n- [ ] Paint the door\r\n- [ ] Paint the fence\r\n  In green.\r\n- [ ] Paint the gate\r\n";
const ARGS = ["--queue", "TASKS.md", "--json"];
const DONE = { tokens: 20_000, text: "STATUS: done" };
const subjectOf = ({ text }) => /Paint the (\w+)/.exec(text)?.[1];
/** By the tool call, since a later context's record may quote the command as the last that failed. */
const isDrying = ({ text }) => text.includes('"command":"sleep 0.5 # drying"');

test("a queue of three, killed in the second and run again, repeats nothing", async () => {
  const box = sandbox();
  const queue = box.write("TASKS.md", QUEUE);
  const log = () => readFileSync(join(box.project, "log.txt"), "utf8");
  let killed = false;
  const { requests } = await connectModel(box, (request) => {
    const [subject, file] = [subjectOf(request), namedFile(request.latest)];
    const coat = request.text.includes("# Handoff FIRST-COAT") ? 2 : 1;
    const isDoomed = isDrying(request) || (coat === 2 && !killed);
    if (isDoomed) return { tokens: 20_000, tools: [bash("sleep 0.5 # drying")] };
    if (!request.text.includes('>> log.txt"'))
      return { tokens: 20_000, tools: [bash(`echo ${subject} ${coat} >> log.txt`)] };
    if (subject !== "fence" || coat === 2) return DONE;
    if (request.latest.includes("Handoff saved")) return { tokens: 147_000, text: "Handed off." };
    return file ? { tokens: 146_000, tools: [write(file, handoff("FIRST-COAT"))] } : work(145_000);
  });

  const first = run(box, ARGS);
  await until("the fence's second context", () => requests.some(isDrying));
  first.child.kill("SIGKILL");
  await first;
  killed = true;
  expect(readFileSync(queue, "utf8")).toBe(QUEUE.replace("[ ]", "[x]"));

  const { status, stdout } = await run(box, ARGS);
  expect(log()).toBe("door 1\nfence 1\nfence 2\ngate 1\n");
  expect(readFileSync(queue, "utf8")).toBe(QUEUE.replaceAll("[ ]", "[x]"));
  expect(eventsOf(stdout, "task")).toMatchObject([
    { line: 5, resumed: true },
    { line: 7, resumed: false },
  ]);
  // The killed run's host would go on asking for ever.
  const lastOfOrphan = requests.findLastIndex(isDrying);
  expect(lastOfOrphan).toBeLessThan(requests.findIndex(({ text }) => text.includes("echo fence 2")));
  expect(requests.at(-1).text).not.toContain("fence");
  expect(status).toBe(0);
  expect(loggedErrors(box)).toBe("");
});

test("a blocked item stays unticked with its reason, and hears the note that the user adds", async () => {
  const box = sandbox();
  const queue = box.write("TASKS.md", "- [ ] Paint the door\n- [ ] Paint the gate\n");
  const { requests } = await connectModel(box, (request) =>
    subjectOf(request) === "door" && !request.text.includes("Use red")
      ? { text: "STATUS: blocked which colour?" }
      : DONE,
  );
  expect((await run(box, [...ARGS, "--fail-fast"])).status).toBe(2);
  expect(requests).toHaveLength(1);

  const { status, stderr } = await run(box, ARGS);
  expect(stderr).toContain('Blocked: "Paint the door": which colour?');
  expect(readFileSync(queue, "utf8")).toBe("- [ ] Paint the door\n- [x] Paint the gate\n");
  expect(status).toBe(2);

  writeFileSync(queue, "- [ ] Paint the door\n  Use red.\n- [x] Paint the gate\n");
  expect((await run(box, ARGS)).status).toBe(0);
  expect(requests.at(-1).text).toContain("This is a record");
});

test("while it runs, the file can be edited, and a second run is refused", async () => {
  const box = sandbox();
  const queue = box.write("TASKS.md", "- [ ] Paint the door\n- [ ] Paint the fence\n");
  let second: Awaited<ReturnType<typeof run>>;
  const meanwhile = async () => {
    writeFileSync(
      queue,
      "Notes on top.\n\n- [ ] Paint the shed\n- [ ] Paint the door\n- [ ] Paint the gate\n",
    );
    second = await run(box, ["--queue", "../shop/TASKS.md"]);
    return DONE;
  };
  const { requests } = await connectModel(box, play([meanwhile, DONE, DONE]));

  expect((await run(box, ARGS)).status).toBe(0);
  expect(second).toMatchObject({ status: 1, stderr: expect.stringContaining("Another run") });
  expect(requests.map(subjectOf)).toEqual(["door", "shed", "gate"]);
  expect(readFileSync(queue, "utf8")).toBe(
    "Notes on top.\n\n- [x] Paint the shed\n- [x] Paint the door\n- [x] Paint the gate\n",
  );
});

test("an item that another item's agent ticks is run all the same", async () => {
  const box = sandbox();
  const queue = box.write("TASKS.md", "- [ ] Paint the door\n- [ ] Paint the gate\n");
  const tickAll = write(queue, "- [x] Paint the door\n- [x] Paint the gate\n");
  await connectModel(box, play([{ tools: [read(queue)] }, { tools: [tickAll] }, DONE, DONE]));
  const { stdout, stderr } = await run(box, ARGS, { args: ["--allowedTools", "Write"] });
  expect(stderr).toContain("line 2 was ticked by another item's agent");
  expect(eventsOf(stdout, "end")).toMatchObject([{ done: 2, contexts: 2 }]);
});

/** Runs one command for each item, and then says done. */
const running =
  (commands: Record<string, string>, endings = {}) =>
  (request) => {
    const subject = subjectOf(request);
    const command = commands[subject];
    return command && !request.text.includes('"command"')
      ? { tools: [bash(command)] }
      : (endings[subject] ?? DONE);
  };
const THREE = "- [ ] Paint the door\n- [ ] Paint the fence\n- [ ] Paint the gate\n";
const startedIn = (stdout: string) => eventsOf(stdout, "task").map(({ task }) => subjectOf({ text: task }));

test.each([
  ["stashes the ticks", THREE, "git stash", "tickPutBack"],
  [
    "commits them on a branch",
    THREE,
    "git checkout -b try && git commit -am Try && git checkout main",
    "tickPutBack",
  ],
  ["stashes tonight's items", "- [ ] Paint the shed\n", "git stash", "filePutBack"],
  ["deletes the file", THREE, "rm TASKS.md", "filePutBack"],
])("each item is run once, and ticked, when an agent %s", async (_, committed, command, kind) => {
  const box = sandbox();
  box.write("TASKS.md", committed);
  gitIn(box)("add", ".");
  gitIn(box)("commit", "-m", "Plan");
  const queue = box.write("TASKS.md", THREE);
  await connectModel(box, running({ fence: command }));
  const { status, stdout } = await run(box, ARGS);
  expect(startedIn(stdout)).toEqual(["door", "fence", "gate"]);
  expect(eventsOf(stdout, "report")[0].notes).toMatchObject([{ kind, during: "Paint the fence" }]);
  expect(readFileSync(queue, "utf8")).toBe(THREE.replaceAll("[ ]", "[x]"));
  expect(status).toBe(0);
});

test("an item that an agent renames is not run again, and one that it ticks in the shell is reported", async () => {
  const box = sandbox();
  const queue = box.write("TASKS.md", THREE);
  const edit = "echo '- [ ] Paint the door (done)\n- [x] Paint the fence' > TASKS.md";
  await connectModel(box, running({ door: edit }));
  const { stdout } = await run(box, ["--queue", "TASKS.md"]);
  expect(stdout).toContain('"Paint the fence" on line 2 was ticked but never run');
  expect(stdout).toContain('"Paint the gate" on line 3 left the file during "Paint the door"');
  expect(stdout).toContain("1 task done, 0 left, in 1 context");
  expect(readFileSync(queue, "utf8")).not.toContain("[ ]");
});

test("a queue ends even if every agent adds an item", async () => {
  const box = sandbox();
  box.write("TASKS.md", "- [ ] Paint the door\n");
  await connectModel(box, running({ door: "echo '- [ ] Paint the door' >> TASKS.md" }));
  const { status, stdout } = await run(box, ARGS);
  expect(eventsOf(stdout, "end")).toMatchObject([{ done: 4, left: 1 }]);
  expect(status).toBe(3);
});

test("no item starts on a tree that an unfinished one has broken, in this run or the next", async () => {
  const box = sandbox();
  const queue = box.write("TASKS.md", THREE);
  const blocked = { text: "STATUS: blocked which colour?" };
  await connectModel(
    box,
    running({ door: "echo looking", fence: "touch drips" }, { door: blocked, fence: blocked }),
  );
  const args = [...ARGS, "--check", "test ! -e drips"];
  for (const started of [["door", "fence"], ["fence"]]) {
    const { status, stdout, stderr } = await run(box, args);
    expect(startedIn(stdout)).toEqual(started);
    expect(stderr).toContain('The check has failed since "Paint the fence" (line 2)');
    expect(status).toBe(2);
  }
  await connectModel(box, running({ fence: "rm drips" }));
  expect(startedIn((await run(box, args)).stdout)).toEqual(["fence", "door", "gate"]);
  expect(readFileSync(queue, "utf8")).not.toContain("[ ]");
});
