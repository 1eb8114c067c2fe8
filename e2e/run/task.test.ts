import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { bash, handoff, heard, indented, namedFile, play, save, work, write } from "../rig/agent.ts";
import { CLAUDE, connectModel } from "../rig/claude.ts";
import { loggedErrors, sandbox } from "../rig/fixture.ts";
import { cli, PLUGIN, start, until } from "../rig/process.ts";
import { eventsOf, gitIn, run } from "../rig/run.ts";
import { optionsFor, SET_UPS } from "../rig/set-ups.ts";

const TASK = 'Lay ten bricks.\nKeep `$HOME` and "the tax code" out of it — 絶対に.';
const DONE = { tokens: 20_000, text: "All laid.\n\nSTATUS: done" };
const PAUSE = { tokens: 147_000, text: "Handed off." };
const context = (mark: string) => [work(20_000), work(145_000), save(146_000, handoff(mark)), PAUSE];

/** Lays a brick in each context. It knows how many there are only from the handoff in its request. */
const bricklayer =
  (total: number) =>
  ({ text, latest }) => {
    const brick = Number(text.match(/(?<=: # Handoff BRICK-)\d+/g)?.at(-1) ?? 0) + 1;
    if (!text.includes(`"echo ${brick} >> wall.txt"`))
      return { tokens: 100_000, tools: [bash(`echo ${brick} >> wall.txt`)] };
    if (brick === total) return DONE;
    if (latest.includes("Handoff saved")) return PAUSE;
    const file = namedFile(latest);
    return file ? { tokens: 146_000, tools: [write(file, handoff(`BRICK-${brick}`))] } : work(145_000);
  };

test("one task goes through ten contexts, with the first prompt intact in the last", async () => {
  const box = sandbox();
  const { requests } = await connectModel(box, bricklayer(10));
  const { status, stdout } = await run(box, [TASK, "--json"]);

  expect(eventsOf(stdout, "end")).toMatchObject([{ outcome: "done", contexts: 10, done: 1, left: 0 }]);
  expect(status).toBe(0);
  expect(readFileSync(join(box.project, "wall.txt"), "utf8")).toBe("1\n2\n3\n4\n5\n6\n7\n8\n9\n10\n");
  expect(requests[0].text).toContain("STATUS: done");
  const last = requests.at(-1).text;
  expect(last.match(/user \(p\w{7}\):/g)).toHaveLength(1);
  expect(last).toContain(indented(TASK));
  expect(requests.filter(({ kind }) => kind !== "main")).toEqual([]);
  expect(eventsOf(stdout, "step")[4]).toMatchObject({ context: 2, tool: "Bash", percent: 86 });
  expect(eventsOf(stdout, "step")[4].cost).toBeGreaterThan(0);

  const rows = JSON.parse((await cli(box, ["sessions", "--json"])).stdout);
  expect(rows).toMatchObject([{ state: "done", contexts: 10 }]);
  const history = (await cli(box, ["history", "--session", rows[0].sessions[3]])).stdout;
  expect(history.match(/Rotated to a fresh context.*; the record was restored/g)).toHaveLength(9);
  expect(history.match(/Restored: conversation, handoff/g)).toHaveLength(9);
  expect(loggedErrors(box)).toBe("");
});

test.each([...SET_UPS.slice(1), "the plugin installed"])(
  "with %s, it says everything once",
  async (setUp) => {
    const box = sandbox();
    const { requests } = await connectModel(box, bricklayer(2));
    const installs = setUp === "the plugin installed";
    if (installs) {
      await start(box, CLAUDE, ["plugin", "marketplace", "add", PLUGIN]);
      expect(
        (await start(box, CLAUDE, ["plugin", "install", "context-guardian@context-guardian"])).status,
      ).toBe(0);
    }
    const { status, stdout } = await run(box, [TASK], installs ? {} : optionsFor(box, setUp));

    const restored = expect.stringMatching(/^(other\+)?restore(\+other)?$/);
    expect(requests.map(heard)).toEqual(["other", "-", "due", "saved", restored, "-"]);
    expect(stdout).toMatch(
      /context 1 +86% +\$0\.00 +Bash\n[\s\S]*1 task done, 0 left, in 2 contexts, for \$0\.\d\d/,
    );
    expect(status).toBe(0);
    expect(loggedErrors(box)).toBe("");
  },
);

test("a task too long for the record, given on stdin, still reaches the next context whole", async () => {
  const box = sandbox();
  const task = Array.from({ length: 600 }, (_, i) => `- Rule ${i}: mind the gap.`).join("\n");
  const { requests } = await connectModel(box, bricklayer(2));
  expect((await run(box, ["-"], { stdin: task })).status).toBe(0);
  expect(requests.at(-1).text).toContain(": # Handoff BRICK-1");
  expect(requests.at(-1).text.includes(task)).toBe(true);
});

test("a task that sets a goal runs the command, and the next context is told the goal", async () => {
  const box = sandbox();
  const { requests } = await connectModel(box, bricklayer(2));
  expect((await run(box, ["/goal the wall is level"])).status).toBe(0);
  expect(requests[0].text).toContain("Goal set: the wall is level");
  expect(requests.at(-1).text).toMatch(/This is a record.*the wall is level.*# Handoff BRICK-1/s);
});

test("a turn with no status is asked once, and then counts as blocked, naming what was denied", async () => {
  const box = sandbox();
  const denied = { tokens: 20_000, tools: [write(join(box.project, "a.txt"), "a")] };
  const { requests } = await connectModel(
    box,
    play([{ text: "Shall I?" }, denied, { text: "May I?" }, DONE]),
  );
  const { status, stderr } = await run(box, [TASK]);

  expect(requests).toHaveLength(3);
  expect(requests[1].latest).toContain("without a status");
  expect(requests[1].text).toContain("Shall I?");
  expect(existsSync(join(box.project, "a.txt"))).toBe(false);
  expect(stderr).toMatch(/Blocked: .*neither a status nor a handoff.*Not permitted: Write/);
  expect(status).toBe(2);
});

test("the model's words stay text in the terminal and in the notify command", async () => {
  const box = sandbox();
  const notify = 'printf "%s|%s" "$CONTEXT_GUARDIAN_OUTCOME" "$CONTEXT_GUARDIAN_REASON" > told.txt';
  box.write(join(box.home, ".config/context-guardian/config.json"), { notify });
  box.write(".context-guardian.json", { notify: "touch ran" });
  await connectModel(
    box,
    play([{ text: 'Oh\x1b]0;x\x07\nSTATUS: blocked no key"; $(touch ran) \x1b[2J\x9b0mhere' }]),
  );
  const { status, stdout, stderr } = await run(box, [TASK]);

  expect(readFileSync(join(box.project, "told.txt"), "utf8")).toBe('blocked|no key"; $(touch ran) here');
  expect(existsSync(join(box.project, "ran"))).toBe(false);
  expect((stdout + stderr).replaceAll("\n", "")).not.toMatch(/\p{Cc}/u);
  expect(status).toBe(2);
});

test("it stops when a context saves the same handoff as the one before", async () => {
  const box = sandbox();
  await connectModel(box, play([...context("SAME"), ...context("SAME"), DONE]));
  const { status, stdout } = await run(box, [TASK, "--json"]);
  expect(eventsOf(stdout, "end")).toMatchObject([{ outcome: "noProgress", contexts: 2 }]);
  expect(status).toBe(3);
});

test("--max-contexts stops it, the same command goes on, and --restart does not", async () => {
  const box = sandbox();
  await connectModel(box, bricklayer(3));
  const statuses = [];
  for (const more of [[], ["--restart"], [], []])
    statuses.push((await run(box, [TASK, "--max-contexts", "1", ...more])).status);
  expect(statuses).toEqual([4, 4, 4, 0]);
  expect(readFileSync(join(box.project, "wall.txt"), "utf8")).toBe("1\n1\n2\n3\n");
});

test("--max-cost counts each turn once, across contexts and asks, and stops in mid-turn", async () => {
  const box = sandbox();
  const steps = Array(30).fill(work(100_000));
  const { requests } = await connectModel(
    box,
    play([...context("ONE"), ...steps.slice(0, 3), { text: "Hm.", tokens: 100_000 }, ...steps]),
  );
  const { status, stdout } = await run(box, [TASK, "--json", "--max-cost", "0.45"]);

  // The model's list prices, in dollars for a million tokens.
  const price = ({ reply }) => (500 * 3 + (reply.tokens - 500) * 0.3 + 10 * 15) / 1e6;
  const cost = requests.reduce((sum, request) => sum + price(request), 0);
  const [end] = eventsOf(stdout, "end");
  expect(end).toMatchObject({ outcome: "maxCost", contexts: 2 });
  expect(end.cost).toBeCloseTo(cost, 4);
  expect(cost).toBeGreaterThanOrEqual(0.45);
  expect(cost - price(requests.at(-1))).toBeLessThan(0.45);
  expect(status).toBe(4);
});

const failure = (status: number, type: string) => ({ error: { status, type, message: "Not now" } });
const NO_HOST_RETRIES = { env: { CLAUDE_CODE_MAX_RETRIES: "0" } };

test("it waits out a rate limit, server errors and a reset connection in the same session", async () => {
  const box = sandbox();
  const errors = [
    failure(429, "rate_limit_error"),
    failure(529, "overloaded_error"),
    failure(500, "api_error"),
    failure(502, "api_error"),
    { reset: true },
  ];
  // The host may try a request again by itself, so each error lasts until `run` has waited for it.
  const { requests } = await connectModel(box, ({ text, latest }) => {
    const waits = text.split("The last request failed").length - 1;
    if (waits === errors.length) return DONE;
    return latest.includes("The last request failed") ? work(20_000) : errors[waits];
  });
  const { status, stdout } = await run(box, [TASK, "--json"], NO_HOST_RETRIES);
  expect(eventsOf(stdout, "wait").map(({ attempt }) => attempt)).toEqual([1, 1, 1, 1, 1]);
  expect(eventsOf(stdout, "context")).toHaveLength(1);
  expect(requests.at(-1).text).toContain(TASK);
  expect(status).toBe(0);
});

test.each([
  [429, "rate_limit_error", 1, /after --max-retries 1/],
  [401, "authentication_error", 0, /401 Not now/],
])("a lasting %i fails with its cause", async (code, type, waits, cause) => {
  const box = sandbox();
  await connectModel(box, () => failure(code, type));
  const { status, stdout, stderr } = await run(box, [TASK, "--json", "--max-retries", "1"], NO_HOST_RETRIES);
  expect(eventsOf(stdout, "wait")).toHaveLength(waits);
  expect(stderr).toMatch(cause);
  expect(status).toBe(1);
});

test("a context that the host refuses before any handoff goes on from its checkpoint", async () => {
  const box = sandbox();
  const { requests } = await connectModel(box, play([work(190_000), DONE]));
  expect((await run(box, [TASK], { env: { DISABLE_AUTO_COMPACT: "1" } })).status).toBe(0);
  expect(requests[1].text).toContain("No handoff was saved");
  expect(requests[1].text).toContain(indented(TASK));
});

test("contexts that keep overflowing with no handoff stop for no progress", async () => {
  const box = sandbox();
  const tooLong = { error: { status: 400, type: "invalid_request_error", message: "prompt is too long" } };
  await connectModel(box, ({ text }) => (text.includes('"command":"echo working"') ? tooLong : work(20_000)));
  const { status, stdout } = await run(box, [TASK, "--json"], { env: { DISABLE_AUTO_COMPACT: "1" } });
  expect(eventsOf(stdout, "end")).toMatchObject([{ outcome: "noProgress", contexts: 3 }]);
  expect(status).toBe(3);
});

test("after Ctrl-C the same command goes on from the last handoff", async () => {
  const box = sandbox();
  const { requests } = await connectModel(box, play([...context("KEPT"), () => new Promise(() => {}), DONE]));
  const first = run(box, [TASK]);
  await until("the second context", () => requests.length === 5);
  first.child.kill("SIGINT");
  expect((await first).status).toBe(130);

  const { status, stdout } = await run(box, [TASK]);
  expect(stdout).toContain("Going on with");
  expect(requests[5].text).toContain(indented(handoff("KEPT")));
  expect(requests[5].text.match(/user \(p\w{7}\):/g)).toHaveLength(1);
  expect(status).toBe(0);
});

test.each([
  [/--output-format cannot be passed/, [TASK], { args: ["--output-format=json"] }],
  [/unknown option '--no-such-flag'/, [TASK], { args: ["--no-such-flag"] }],
  [/did not run the plugin's hooks/, [TASK], { args: ["--settings", '{"disableAllHooks":true}'] }],
  [/no `claude` command/, [TASK], { env: { PATH: "/nowhere" } }],
  [/switched off/, [TASK], { env: { CONTEXT_GUARDIAN_ENABLED: "0" } }],
  [/amount above zero/, [TASK, "--max-cost", "five"], {}],
  [/must not be empty/, [TASK, "--check", ""], {}],
  [/in quotes/, ["two", "words"], {}],
  [/Give a task/, [], {}],
  [/no checklist item/, ["--queue", "README.md"], {}],
])("it fails with %s", async (cause, args, options) => {
  const box = sandbox();
  await connectModel(box, play([]));
  const { status, stderr } = await run(box, args, options);
  expect(stderr).toMatch(cause);
  expect(status).toBe(1);
});

const NOTES_HOOK = {
  type: "command",
  command: "test -e asked || { touch asked; echo Save notes >&2; exit 2; }",
};

test.each([
  ["stands", [work(20_000), { text: "Notes saved." }], 0],
  ["is withdrawn", [{ text: "Notes saved. It is not finished after all." }, DONE], 1],
])("a status that is followed by an answer to the user's Stop hook %s", async (_, moves, asks) => {
  const box = sandbox();
  await connectModel(box, play([DONE, ...moves]));
  const args = ["--settings", JSON.stringify({ hooks: { Stop: [{ hooks: [NOTES_HOOK] }] } })];
  const { status, stdout } = await run(box, [TASK, "--json", "--check", "true"], { args });
  expect(eventsOf(stdout, "ask")).toHaveLength(asks);
  expect(eventsOf(stdout, "check")).toHaveLength(1);
  expect(eventsOf(stdout, "taskEnd")).toMatchObject([{ message: DONE.text }]);
  expect(status).toBe(0);
});

test("a server that the agent leaves running is stopped, after a handoff and after a status", async () => {
  const box = sandbox();
  box.write("serve.sh", "echo $$ >> pids; exec sleep 600");
  const pids = join(box.project, "pids");
  const serve = {
    tokens: 20_000,
    tools: [{ name: "Bash", input: { command: "sh serve.sh", run_in_background: true } }],
  };
  const started = (count: number, reply) => () =>
    until("the server", () => existsSync(pids) && readFileSync(pids, "utf8").split("\n").length > count).then(
      () => reply,
    );
  await connectModel(
    box,
    play([serve, ...context("ONE").slice(1, 3), started(1, PAUSE), serve, started(2, DONE)]),
  );
  // A process that has ended may wait for ever to be collected, in a container.
  const check = "test ! -e pids || ! ps -o stat= -p $(paste -sd, pids) | grep -v Z";
  const { status, stdout } = await run(box, [TASK, "--json", "--check", check, "--check-retries", "0"]);
  expect(eventsOf(stdout, "background")).toMatchObject([
    { context: 1, stopped: true },
    { context: 2, stopped: true },
  ]);
  expect(status).toBe(0);
});

test("a secret in the task, the check or a reply is in nothing that run sends as its own, prints or stores", async () => {
  const box = sandbox();
  const [inTask, inCheck, inReply] = ["Xk29!vq7Lm", "9fK2mQ7xLp4Zr8Tw", "Zr81?pw3Nd"];
  const { requests } = await connectModel(
    box,
    play([
      DONE,
      { tokens: 20_000, tools: [bash("touch ok")] },
      { text: `Set DB_PASSWORD=${inReply} in place of ${inTask}\nSTATUS: done` },
    ]),
  );
  const args = [
    `Log in with DB_PASSWORD=${inTask}`,
    "--check",
    `GITHUB_TOKEN=${inCheck} sh -c 'echo $GITHUB_TOKEN; test -e ok'`,
  ];
  const { status, stdout, stderr } = await run(box, [...args, "--json", "--commit"]);

  expect(requests[0].text).toMatch(/already failed before any work.*GITHUB_TOKEN=/s);
  expect(requests[0].text).toContain(inTask);
  expect(requests[1].latest).toMatch(/GITHUB_TOKEN=.*also failed before any work/s);
  expect(requests.at(-1).text).not.toContain(inCheck);
  const kept = [stdout, stderr, gitIn(box)("log"), (await cli(box, ["report", "--json"])).stdout].join("\n");
  expect(gitIn(box)("log")).toMatch(/Log in with DB_PASSWORD=.*Set DB_PASSWORD=/s);
  for (const secret of [inTask, inCheck, inReply]) expect(kept).not.toContain(secret);
  expect(status).toBe(0);
});
