import { describe, expect, test } from "vitest";
import { handoff, heard, play, save, work } from "../rig/agent.ts";
import { claude, connectModel } from "../rig/claude.ts";
import { loggedErrors, sandbox } from "../rig/fixture.ts";
import { optionsFor } from "../rig/set-ups.ts";

const mainRequests = (model) => model.requests.filter(({ kind }) => kind === "main");

describe.each(["the mod", "command hooks alone"])("with %s", (setUp) => {
  test("an agent with no Write tool puts its handoff in a reply, and that is restored", async () => {
    const box = sandbox();
    const inReply = { ...work(146_000), text: `I have no Write tool.\n\n${handoff("REPLIED")}` };
    const model = await connectModel(
      box,
      play([work(20_000), work(145_000), work(145_500), inReply, work(147_000), work(168_000)]),
    );
    await claude(
      box,
      "Add a discount.",
      optionsFor(box, setUp, { args: ["--disallowedTools", "Write,Edit"] }),
    );

    const requests = mainRequests(model);
    expect(requests.slice(0, 6).map(heard)).toEqual(["-", "-", "due", "-", "saved", "-"]);
    expect(requests[2].latest).toMatch(/save it in your reply.*Carry forward earlier decisions/s);
    expect(requests.at(-1).text).toMatch(/handoff by the agent .*: # Handoff REPLIED/);
    expect(loggedErrors(box)).toBe("");
  });

  test("after a write that was denied, and in a subagent that only reads, the reply is asked for once", async () => {
    const box = sandbox();
    const input = {
      description: "Look",
      prompt: "Look.",
      subagent_type: "Explore",
      run_in_background: false,
    };
    const launch = { tokens: 147_000, tools: [{ name: "Agent", input }] };
    const parent = play([work(145_000), save(146_000, handoff("DENIED")), work(146_500), launch]);
    const child = play([work(20_000), work(145_000), work(146_000)]);
    const model = await connectModel(box, (request) => (request.agentId ? child : parent)(request));
    box.write(".claude/settings.json", { permissions: { deny: ["Edit(//**/handoff-*.md)"] } });
    await claude(box, "Add a discount.", optionsFor(box, setUp));

    const asked = (kind) =>
      model.requests
        .filter((request) => request.kind === kind)
        .map(({ latest }) => /save it (to|in your reply)/.exec(latest)?.[1] ?? "-");
    expect(asked("main")).toEqual(["-", "to", "in your reply", "-", "-"]);
    expect(asked("subagent")).toEqual(["-", "-", "in your reply", "-"]);
  });
});

test("in plan mode the request says that this one write is allowed, and it is", async () => {
  const box = sandbox();
  const model = await connectModel(box, play([work(145_000), save(146_000, handoff("PLANNED"))]));
  await claude(box, "Plan a discount.", { args: ["--permission-mode", "plan"] });

  const requests = mainRequests(model);
  expect(requests.map(heard)).toEqual(["-", "due", "saved"]);
  expect(requests[1].latest).toContain("This one write is allowed in plan mode.");
});
