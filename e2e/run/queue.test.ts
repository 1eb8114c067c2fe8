import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { bash, handoff, namedFile, play, read, work, write } from "../rig/agent.ts";
import { connectModel } from "../rig/claude.ts";
import { loggedErrors, sandbox } from "../rig/fixture.ts";
import { until } from "../rig/process.ts";
import { eventsOf, run } from "../rig/run.ts";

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
    if (!request.text.includes(">> log.txt"))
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
