import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { bash, handoff, heard, indented, namedFile, play, read, save, work, write } from "../rig/agent.ts";
import { claude, connectModel } from "../rig/claude.ts";
import { loggedErrors, sandbox } from "../rig/fixture.ts";
import { cli, until } from "../rig/process.ts";
import { optionsFor, SET_UPS } from "../rig/set-ups.ts";
import { HAS_TMUX, openClaude } from "../rig/terminal.ts";

const TASK = "Add a discount to the cart.\n\n  - never touch the `tax` code\n  - keep <prices> in cents";
const TOKEN = `ghp_${"a1B2".repeat(9)}`;
const never = () => new Promise(() => {});
const ofKind = (model, wanted) => model.requests.filter(({ kind }) => kind === wanted);
const launch = (prompt, extra = {}) => ({
  name: "Agent",
  input: {
    description: "Look into it",
    prompt,
    subagent_type: "general-purpose",
    run_in_background: false,
    ...extra,
  },
});

describe.each(SET_UPS)("with %s", (setUp) => {
  test("a model that ignores every reminder still has the task after three compactions", async () => {
    const box = sandbox();
    const context = (name, ...tools) => [
      { tokens: 20_000, tools: [write(join(box.project, name), "x"), ...tools] },
      work(150_000),
      work(168_000),
    ];
    const todo = {
      name: "TaskCreate",
      input: { subject: "Write the discount tests", description: "All of them" },
    };
    const moves = [
      ...context("one.js", todo),
      ...context("two.js", bash("ls no-such-folder")),
      ...context("three.js"),
    ];
    const model = await connectModel(box, play(moves));
    await claude(
      box,
      `${TASK}\nThe token is ${TOKEN}`,
      optionsFor(box, setUp, { args: ["--allowedTools", "Bash,Write"] }),
    );

    expect(ofKind(model, "summary")).toHaveLength(3);
    const { text } = model.requests.at(-1);
    const record = text.slice(text.lastIndexOf("[context-guardian] The context was compacted"));
    expect(record).toContain(`${indented(TASK)}\n  The token is [masked]`);
    expect(record).toContain("No handoff was saved.");
    expect(record).toMatch(
      /\$ ls no-such-folder.*No such file.*Write the discount tests \(pending\).*three\.js\n.*two\.js\n.*one\.js\n.*On main, 3 changed files/s,
    );
    expect(text.includes(TOKEN)).toBe(false);
    expect(loggedErrors(box)).toBe("");
  });

  test("after kill -9, a new session is offered the work, and resume carries it on", async () => {
    const box = sandbox();
    const model = await connectModel(box, play([work(145_000), save(146_000, handoff("KILLED")), never]));
    const options = optionsFor(box, setUp);
    const doomed = claude(box, TASK, options);
    await until("the save", () => model.requests.length === 3);
    doomed.child.kill("SIGKILL");
    await doomed;

    await claude(box, "Hello.", options);
    expect(heard(model.requests[3])).toBe("offer");
    expect(model.requests[3].text.includes("KILLED")).toBe(false);

    const { stdout: prompt } = await cli(box, ["resume"]);
    const next = await connectModel(box, play([work(20_000), work(168_000)]));
    await claude(box, prompt, options);
    for (const { latest } of [next.requests[0], next.requests.at(-1)]) {
      expect([latest.includes(indented(TASK)), latest.includes("run the tests (KILLED)")]).toEqual([
        true,
        true,
      ]);
    }
    expect(next.requests.at(-1).latest.match(/user \(p\w{7}\):/g)).toHaveLength(1);
  });

  test("two sessions in one folder each get only their own", async () => {
    const box = sandbox();
    const options = optionsFor(box, setUp);
    const runs = [];
    for (const name of ["APPLES", "PEARS"]) {
      const model = await connectModel(
        box,
        play([work(145_000), save(146_000, handoff(name)), work(168_000)]),
      );
      runs.push(
        claude(box, `Sell ${name}.`, options).then(() => model.requests.at(-1).latest.match(/APPLES|PEARS/g)),
      );
    }
    expect((await Promise.all(runs)).map((names) => [...new Set(names)])).toEqual([["APPLES"], ["PEARS"]]);
  });

  test("a full parent's empty subagent hears nothing", async () => {
    const box = sandbox();
    const parent = play([work(145_000), { tokens: 146_000, tools: [launch("Find the total.")] }]);
    const child = play([work(9000), work(10_000)]);
    const model = await connectModel(box, (request) => (request.agentId ? child : parent)(request));
    await claude(box, TASK, optionsFor(box, setUp));
    expect(ofKind(model, "subagent").map(heard)).toEqual(["-", "-", "-"]);
    expect(ofKind(model, "main").map(heard)).toEqual(["-", "due", "again"]);
  });

  test("an empty parent's full subagent saves, reports, and is restored its own state", async () => {
    const box = sandbox();
    const parent = play([{ tokens: 20_000, tools: [launch("Find the total.")] }]);
    const child = play([
      work(145_000),
      save(146_000, handoff("CHILD")),
      work(168_000),
      { text: "It is in cart.js." },
    ]);
    const model = await connectModel(box, (request) => (request.agentId ? child : parent)(request));
    await claude(box, TASK, optionsFor(box, setUp));

    const requests = ofKind(model, "subagent");
    expect(requests.map(heard)).toEqual(["-", "due", "saved", expect.stringMatching(/restore$/)]);
    expect(requests[1].latest).toMatch(/finish with a report that names that file/);
    expect(requests[3].latest).toMatch(/the agent that launched you.*Find the total\..*CHILD/s);
    expect(requests[3].text.includes("never touch")).toBe(false);
    expect(ofKind(model, "main").map(heard)).toEqual(["-", "-"]);
    expect(model.requests.at(-1).latest).toMatch(/It is in cart\.js\./);
  });

  test("each skill is answered with no permission but the default", async () => {
    const box = sandbox();
    const options = optionsFor(box, setUp, { args: ["--allowedTools", "Glob"] });
    const skill = (name, args) => ({
      tokens: 50_000,
      tools: [{ name: "Skill", input: { skill: `context-guardian:${name}`, args } }],
    });
    const parent = play([
      { tokens: 50_000, tools: [read(join(box.project, "README.md"))] },
      skill("context-status"),
      skill("budget", "--agents 4 --files '*.md'"),
      skill("handoff"),
      save(51_000, handoff("ASKED")),
      skill("continue"),
      save(52_000, handoff("THE REST")),
      {
        tokens: 53_000,
        tools: [launch("Finish the work in the record.", { subagent_type: "context-guardian:continuation" })],
      },
    ]);
    const model = await connectModel(box, (request) =>
      request.agentId ? { text: "All finished." } : parent(request),
    );
    await claude(box, TASK, options);

    const answers = ofKind(model, "main").map(({ latest }) => latest);
    expect(answers[2]).toMatch(/Fill +(29|30)(\.\d)?% of the limit/);
    expect(answers[3]).toMatch(/4 × agent: .*only a default.*1 file: .*% of the [\d,]+ tokens left.*Go on/s);
    expect(readFileSync(namedFile(answers[4]), "utf8")).toBe(handoff("THE REST"));
    const [{ text: briefing }] = ofKind(model, "subagent");
    expect([briefing.includes(indented(TASK)), briefing.includes(indented(handoff("THE REST")))]).toEqual([
      true,
      true,
    ]);

    const next = await connectModel(box, play([]));
    await claude(box, "/context-guardian:resume", options);
    expect(next.requests[0].text.includes(indented(handoff("THE REST")))).toBe(true);
    expect(await cli(box, ["budget", "--agents", "2"])).toMatchObject({
      stderr: "",
      stdout: expect.stringContaining("what it has cost in this project"),
    });
    expect(loggedErrors(box)).toBe("");
  });

  test.skipIf(!HAS_TMUX)(
    "/clear offers in one line, and restores a handoff that the user asked for",
    async () => {
      const box = sandbox();
      const moves = [
        work(145_000),
        save(146_000, handoff("UNASKED")),
        { text: "Turn one." },
        { text: "Turn two." },
        save(20_000, handoff("WANTED")),
        { text: "Turn three." },
        { text: "Turn four." },
      ];
      const model = await connectModel(box, play(moves));
      const terminal = await openClaude(box, optionsFor(box, setUp));
      const turn = async (line, answer) => {
        await terminal.submit(line);
        await terminal.waitFor(answer);
        return model.requests.at(-1);
      };

      await turn("Add a discount.", "Turn one.");
      expect(terminal.screen()).toMatch(/handoff due.*handoff saved/s);
      await turn("/clear", "left a handoff");
      const offered = await turn("Sell pears.", "Turn two.");
      expect([heard(offered), offered.text.includes("UNASKED")]).toEqual(["offer", false]);

      await turn("/context-guardian:handoff", "Turn three.");
      await turn("/clear", "restored the handoff");
      expect((await turn("Go on.", "Turn four.")).text).toMatch(/Sell pears\..*WANTED/s);
    },
  );
});

test("a skill's budget and a launch that will not fit are each noted once, and nothing is blocked", async () => {
  const box = sandbox();
  box.write(".claude/skills/audit/SKILL.md", "---\ndescription: Audits the shop\n---\nAudit the shop.\n");
  box.write(".context-guardian.json", { budgets: { audit: "40k" } });
  const audit = (tokens) => ({ tokens, tools: [{ name: "Skill", input: { skill: "audit" } }] });
  const model = await connectModel(
    box,
    play([audit(20_000), work(50_000), work(70_000), work(140_000), audit(141_000), audit(141_500)]),
  );
  await claude(box, TASK);

  const having = (text) => model.requests.flatMap(({ latest }, i) => (latest.includes(text) ? i : []));
  expect(having("has passed its budget of 40,000")).toEqual([3]);
  expect(having("probably will not fit")).toEqual([5]);
  expect(having("Launching skill")).toEqual([1, 5, 6]);
});

test.skipIf(!HAS_TMUX)("a prompt typed while the agent works is kept", async () => {
  const box = sandbox();
  const waiting = { tokens: 20_000, tools: [bash("until [ -e go ]; do sleep 0.1; done")] };
  const model = await connectModel(box, play([waiting, work(168_000)]));
  const terminal = await openClaude(box);
  await terminal.submit("Add a discount.");
  await until("the first step", () => model.requests.length === 1);
  await terminal.submit("And keep prices in cents.");
  await terminal.waitFor(/queued|to send now/i);
  box.write("go", "");
  await terminal.waitFor("Finished.");
  expect(model.requests.at(-1).latest).toMatch(/\nuser \(\w+\): And keep prices in cents\./);
});

test("a fork keeps its parent's earlier contexts, and nothing that the parent does later", async () => {
  const box = sandbox();
  const parent = "00000000-0000-4000-8000-000000000001";
  const fork = "00000000-0000-4000-8000-000000000002";
  const done = { tokens: 20_000, text: "Done." };
  const model = await connectModel(
    box,
    play([work(145_000), save(158_000, handoff("PARENT")), work(168_000), done, done, done, work(168_000)]),
  );
  await claude(box, TASK, { args: ["--session-id", parent] });
  await claude(box, "Try it another way.", {
    args: ["--resume", parent, "--fork-session", "--session-id", fork],
  });
  await claude(box, "Sell pears.", { args: ["--resume", parent] });
  await claude(box, "Go on.", { args: ["--resume", fork] });

  const { latest } = model.requests.at(-1);
  expect(latest).toMatch(/never touch.*Handoff PARENT.*another way.*Go on/s);
  expect(latest.includes("pears")).toBe(false);
});
