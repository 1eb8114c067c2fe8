import { expect, test } from "vitest";
import { handoff, heard, play, save, work } from "../rig/agent.ts";
import { loggedErrors, sandbox } from "../rig/fixture.ts";
import { connectOpencode, opencode } from "../rig/opencode.ts";
import { connectPi, pi } from "../rig/pi.ts";
import { cli } from "../rig/process.ts";
import { install, TASK } from "./journey.ts";

const BRIEF = "Check every price in the catalogue.";

test("a subagent is guarded on its own count, and its parent's work goes on in pi", async () => {
  const box = sandbox();
  const task = { name: "task", input: { description: "Prices", prompt: BRIEF, subagent_type: "general" } };
  const parent = play([
    { tokens: 145_000, tools: [task] },
    save(146_000, handoff("PARENT")),
    { text: "Saved.", tokens: 147_000 },
  ]);
  const child = play([
    work(9000),
    work(145_000),
    save(146_000, handoff("CHILD")),
    work(168_100),
    { text: "The prices are right.", tokens: 9000 },
  ]);
  const settings = { permission: { edit: "ask" } };
  const model = await connectOpencode(
    box,
    (request) => (request.agentId ? child : parent)(request),
    settings,
  );
  await install(box, "opencode");
  expect((await opencode(box, TASK)).status).toBe(0);

  const requests = model.requests.filter(({ kind }) => kind !== "summary");
  const ofChild = ["-", "-", "due", "saved", "restore"].map((kind) => `subagent ${kind}`);
  const heardBy = requests.map((request) => `${request.kind} ${heard(request)}`);
  expect(heardBy).toEqual(["main -", ...ofChild, "main due", "main saved"]);
  const record = requests[5].text.split("This is a record")[1];
  for (const text of [BRIEF, "Handoff CHILD"]) expect(record).toContain(text);
  expect(record).not.toContain(TASK);

  const inPi = await connectPi(box, play([work(9000), work(190_000)]));
  await install(box, "pi");
  await pi(box, (await cli(box, ["resume", "--host", "opencode"])).stdout);
  const restored = inPi.requests.at(-1).text.split("This is a record from before").at(-1);
  expect(restored).toContain("Handoff PARENT");
  expect(restored.split(TASK)).toHaveLength(2);
  expect(loggedErrors(box)).toBe("");
});

test("a plan can be handed off, and a fork of a rotated session stays rotated", async () => {
  const box = sandbox();
  box.env.CONTEXT_GUARDIAN_AFTER_HANDOFF = "rotate";
  const moves = [
    work(9000),
    work(145_000),
    save(146_000, handoff("PLANNED")),
    { text: "Planned.", tokens: 9000 },
  ];
  const { requests } = await connectOpencode(box, play(moves));
  await install(box, "opencode");
  await opencode(box, TASK, { args: ["--agent", "plan"] });
  await opencode(box, "Now build it.", { args: ["--continue", "--fork"] });

  expect(requests.map(heard)).toEqual(["-", "-", "due", "other+restore", "-"]);
  expect(requests[2].latest).toMatch(/\[context-guardian\][^[]*plan mode/i);
  for (const { text } of requests.slice(3)) {
    expect(text.includes("Handoff PLANNED")).toBe(true);
    expect(text.split(TASK)).toHaveLength(2);
    expect(text.includes('"command":"echo')).toBe(false);
  }
  expect(loggedErrors(box)).toBe("");
});
