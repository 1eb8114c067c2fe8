import { describe, expect, test } from "vitest";
import { bash, handoff, heard, play, save, work } from "../rig/agent.ts";
import { loggedErrors, sandbox } from "../rig/fixture.ts";
import { connectOpencode, openOpencode } from "../rig/opencode.ts";
import { cli, until } from "../rig/process.ts";
import { HAS_TMUX } from "../rig/terminal.ts";
import { IN_PROCESS_HOSTS, takeBack } from "./in-process.ts";
import { install, TASK } from "./journey.ts";

const MISTAKE = "Drop the users table.";
const PIN = "Never deploy on a Friday";

describe.skipIf(!HAS_TMUX).each(IN_PROCESS_HOSTS)("$name in a terminal", ({ name, limit, connect, open }) => {
  const at = (percent) => Math.round((limit * percent) / 100);

  async function start(moves, env = {}) {
    const box = sandbox();
    Object.assign(box.env, env);
    const model = await connect(box, play(moves));
    await install(box, name);
    const terminal = await open(box);
    const requests = () => model.requests.filter(({ kind }) => kind === "main");
    const say = async (line, answer) => {
      await terminal.submit(line);
      await terminal.waitFor(answer);
    };
    return { box, terminal, requests, say };
  }

  test("shows the fill, and restores a pin and the handoff but not a prompt that was taken back", async () => {
    const { box, terminal, requests, say } = await start([
      { tokens: 9000, tools: [bash("echo coupon $((7000 + 341)) expired")] },
      { text: "First reply.", tokens: at(40) },
      // Every command of opencode's sends a prompt.
      ...(name === "opencode" ? [{ text: "Pinned.", tokens: at(40) }] : []),
      work(at(76)),
      { text: "Second reply.", tokens: at(77) },
      work(at(86)),
      work(at(87)),
      save(at(88), handoff("IN-TERMINAL")),
      { text: "Third reply.", tokens: at(89) },
      work(limit + 100),
      { text: "Fourth reply.", tokens: 20_000 },
      ({ latest }) => ({ text: latest.match(/coupon \d+ expired/)?.[0].toUpperCase(), tokens: 21_000 }),
    ]);
    await say(TASK, "First reply.");
    await terminal.waitFor("guardian: 40% of limit");
    await say(`/pin ${PIN}`, /Pinned/);
    await say(MISTAKE, "Second reply.");
    expect(requests().at(-1).text.includes(PIN)).toBe(true);
    await terminal.waitFor("77% of limit, nearing it");
    await takeBack(name, terminal, MISTAKE);

    await say("Add coupons instead.", "Third reply.");
    await terminal.waitFor("89% of limit, handoff saved");
    const { stdout } = await cli(box, ["checkpoint", "--host", name]);
    expect(stdout).toContain("Add coupons instead.");
    expect(stdout).not.toContain(MISTAKE);
    await say("Go on.", "Fourth reply.");
    const restored = requests().at(-1);
    expect(requests().slice(-6).map(heard)).toEqual(["-", "due", "again", "saved", "-", "restore"]);
    const record = restored.text.split("This is a record")[1];
    for (const text of [PIN, TASK, "Add coupons instead.", "Handoff IN-TERMINAL"])
      expect(record).toContain(text);
    expect(restored.text.includes(MISTAKE)).toBe(false);
    await say(
      "/recall coupon expired",
      name === "pi" ? /\[\w+\][^\n]*\n[\s\S]*coupon 7341 expired/ : "COUPON 7341 EXPIRED",
    );
    expect(loggedErrors(box)).toBe("");
  });

  test("rotates through three contexts, and /new restores what /handoff saved", async () => {
    const context = (mark) => [work(20_000), work(at(86)), save(at(87), handoff(mark))];
    const { box, terminal, requests, say } = await start(
      [
        ...context("ONE"),
        ...context("TWO"),
        { text: "Third context.", tokens: 20_000 },
        save(21_000, handoff("ASKED")),
        { text: "Written.", tokens: 22_000 },
        { text: "New session.", tokens: 9000 },
      ],
      { CONTEXT_GUARDIAN_AFTER_HANDOFF: "rotate" },
    );
    await say(TASK, "Third context.");
    expect(requests().map(heard)).toEqual(["-", "-", "due", "other+restore", "-", "due", "other+restore"]);
    expect(requests()[6].text.includes('"command":"echo')).toBe(false);

    // In opencode, Enter after a bare name only completes it.
    await say("/handoff now", "Written.");
    await terminal.submit("/new");
    await until("a new session", () => !terminal.screen().includes("Written."));
    await say("Carry on.", "New session.");
    const { text } = requests().at(-1);
    for (const part of [TASK, "Handoff ASKED"]) expect(text.includes(part)).toBe(true);
    expect(loggedErrors(box)).toBe("");
  });
});

test.runIf(HAS_TMUX)("an open dialog in opencode shows in sessions until it is closed", async () => {
  const box = sandbox();
  const options = ["Percent", "Amount"].map((label) => ({ label, description: label }));
  const questions = [{ question: "Percent or amount?", header: "Kind", options }];
  const moves = [
    { tokens: 9000, tools: [{ name: "question", input: { questions } }] },
    { tokens: 10_000, tools: [bash("sh migrate.sh --password=hunter2")] },
    { tokens: 11_000, tools: [bash("sh seed.sh")] },
  ];
  await connectOpencode(box, play(moves), { permission: { bash: "ask" } });
  box.write("migrate.sh", "until [ -e migrated ]; do sleep 0.1; done");
  await install(box, "opencode");
  const terminal = await openOpencode(box);
  const listed = async () => JSON.parse((await cli(box, ["sessions", "--json"])).stdout);
  const shows = (row) => expect.poll(listed, { timeout: 30_000 }).toMatchObject([row]);

  await terminal.submit(TASK);
  await shows({ state: "blocked", question: "Percent or amount?" });
  await terminal.confirm("Type your own answer");
  await shows({ state: "blocked", question: "Allow bash? sh migrate.sh --password=[masked]" });
  await terminal.confirm("Allow once");
  await shows({ state: "running", question: null });
  box.write("migrated", "");
  await shows({ state: "blocked", question: "Allow bash? sh seed.sh" });
  await terminal.waitFor("Allow once");
  terminal.press("Escape");
  await shows({ state: "running", question: null });
  expect(loggedErrors(box)).toBe("");
});
