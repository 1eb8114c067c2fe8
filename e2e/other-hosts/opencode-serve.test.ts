import { join } from "node:path";
import { expect, test } from "vitest";
import { handoff, heard, play, save, work, write } from "../rig/agent.ts";
import { loggedErrors, sandbox } from "../rig/fixture.ts";
import { connectOpencode, serveOpencode } from "../rig/opencode.ts";
import { cli } from "../rig/process.ts";
import { install, TASK } from "./journey.ts";

async function server(moves, settings) {
  const box = sandbox();
  const model = await connectOpencode(box, play(moves), settings);
  await install(box, "opencode");
  const call = await serveOpencode(box);
  const listed = async () => JSON.parse((await cli(box, ["sessions", "--json"])).stdout);
  return {
    box,
    call,
    requests: () => model.requests.filter(({ kind }) => kind === "main"),
    open: async () => `/session/${(await call("/session")).id}`,
    say: (session, text, options) =>
      call(`${session}/message`, { parts: [{ type: "text", text }], ...options }),
    shows: (row) => expect.poll(listed, { timeout: 60_000 }).toContainEqual(expect.objectContaining(row)),
  };
}

test("only /handoff makes a new session go on with the last, and a session runs only while it works", async () => {
  const { box, call, requests, open, say, shows } = await server([
    { text: "Percent or amount?", tokens: 9000 },
    { text: "Booked.", tokens: 9000 },
    save(10_000, handoff("ASKED")),
    { text: "Written.", tokens: 11_000 },
    { text: "Booked again.", tokens: 9000 },
    { text: "Going on.", tokens: 9000 },
    async () => {
      await shows({ task: "Water the plants.", state: "running" });
      return { text: "The ferns too?", tokens: 9000 };
    },
  ]);
  const [first, other] = [await open(), await open()];
  await say(first, TASK);
  await shows({ task: TASK, state: "blocked", question: "Percent or amount?" });
  await say(other, "Plan a holiday.");
  await shows({ task: "Plan a holiday.", state: "ended" });

  await call(`${first}/command`, { command: "handoff", arguments: "" });
  await say(other, "And a hotel.");
  await say(await open(), "Carry on.");
  for (const part of [TASK, "Handoff ASKED"]) expect(requests().at(-1).text).toContain(part);
  const last = await open();
  await say(last, "Water the plants.");
  expect(requests().flatMap(({ text }, i) => (text.includes(TASK) ? i : []))).toEqual([0, 2, 3, 5]);

  await shows({ task: "Water the plants.", state: "blocked" });
  await call(last, {}, "DELETE");
  await shows({ task: "Water the plants.", state: "ended" });
  expect(loggedErrors(box)).toBe("");
});

test("a prompt with its own tools and a JSON format is guarded, and no other file is opened to it", async () => {
  const { box, requests, open, say, shows } = await server(
    [
      ...[work(9000), work(145_000), save(146_000, handoff("SHAPED")), work(168_100), { text: "Done." }],
      ...[work(145_000), { text: "I cannot write.", tokens: 146_000 }],
      () => ({ tokens: 9000, tools: [write(join(box.state, "elsewhere.md"), "text")] }),
    ],
    { permission: { edit: "ask" } },
  );
  const session = await open();
  const format = {
    type: "json_schema",
    schema: { type: "object", properties: { done: { type: "boolean" } } },
  };
  await say(session, TASK, { tools: { webfetch: false }, format });
  expect(requests().map(heard)).toEqual(["-", "-", "due", "saved", "restore"]);
  const record = requests()[4].items.at(-1).content;
  for (const part of [TASK, "Handoff SHAPED"]) expect(record).toContain(part);

  await say(session, "Only look.", { tools: { edit: false } });
  expect(heard(requests().at(-1))).toBe("due");
  expect(requests().at(-1).latest).not.toContain("handoff-");

  say(await open(), "Write elsewhere.", { tools: { webfetch: false } }).catch(() => {});
  await shows({ state: "blocked", question: expect.stringContaining("Allow external_directory?") });
  expect(loggedErrors(box)).toBe("");
});
