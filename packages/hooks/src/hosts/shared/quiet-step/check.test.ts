import { spawnSync } from "node:child_process";
import {
  appendFileSync,
  chmodSync,
  existsSync,
  readFileSync,
  renameSync,
  rmSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { kindOfNote, marked } from "@context-guardian/core/internal";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { join } from "../../../runtime/path.ts";
import { nodeSystem } from "../../../state/node-system.ts";
import { boundary, lines } from "../../claude-code/fixtures/rows.ts";
import { machine } from "../../claude-code/fixtures/session.ts";
import { answerTo } from "../../fixtures/answer.ts";
import { PLAYED_HOSTS } from "./fixtures/hosts.ts";
import { handleWithAllowance } from "./handle.ts";

const CHECK = join(import.meta.dirname, "check.sh");
const SHELLS = ["/bin/sh", "/bin/dash", "/bin/bash"].filter(existsSync);

/** A session whose tool steps pass the real script. Where that would start Node, the hook runs in this process. */
function session(name, shell = "/bin/sh") {
  const host = PLAYED_HOSTS[name];
  const place = machine({ CONTEXT_GUARDIAN_LIMIT: "100000" });
  chmodSync(place.write(join(place.root, "bin/node"), "#!/bin/sh\nexit 99\n"), 0o755);
  const state = join(place.root, `it's "the" $(state)`);
  const env = { ...place.env, CONTEXT_GUARDIAN_HOME: state, PATH: `${place.root}/bin:${process.env.PATH}` };
  const transcript = place.write(join(place.root, `a "b" 'c' $d \`e\`.jsonl`), "");
  const payloadOf = (event, fields) => ({
    session_id: "s",
    transcript_path: transcript,
    cwd: place.project,
    hook_event_name: host.events[event],
    ...fields,
  });
  const passes = (text) => {
    const { status, stdout, stderr } = spawnSync(shell, [CHECK], { input: text, env, encoding: "utf8" });
    expect([stdout, stderr, [0, 99].includes(status)]).toEqual(["", "", true]);
    return status === 0;
  };
  const kindOf = (answer) => kindOfNote(answer?.hookSpecificOutput?.additionalContext ?? "") ?? [];

  /** `unchecked` is what the same events bring with no check in front, from a state folder of their own. */
  async function play(event, { before, payloads, after }, alsoUnchecked = false) {
    const outcome = { skipped: 0, said: [], unchecked: [] };
    appendFileSync(transcript, lines(before));
    for (const payload of payloads.map((fields) => payloadOf(event, fields))) {
      if (alsoUnchecked)
        outcome.unchecked.push(...[kindOf(await answerTo(nodeSystem(place.env), host.hook, payload))].flat());
      if (passes(JSON.stringify(payload))) outcome.skipped++;
      else
        outcome.said.push(
          ...[kindOf(await handleWithAllowance(nodeSystem(env), host.hook, host.patterns, payload))].flat(),
        );
    }
    appendFileSync(transcript, lines(after));
    return outcome;
  }

  let used = 20_000;
  const next = (results = ["ok"]) => host.step({ used: ++used, output: 10, results });
  return {
    ...place,
    env,
    host,
    transcript,
    allowance: join(state, "sessions/s/main/allowance"),
    play,
    passes,
    payloadOf,
    next,
    skips: async (played = next()) => (await play("step", played)).skipped > 0,
    async begin() {
      await play("prompt", host.prompt("Add a discount."));
      await play("step", next());
      return this;
    },
  };
}

describe.skipIf(process.platform === "win32").each(Object.keys(PLAYED_HOSTS))("%s", (name) => {
  test.each(SHELLS)("in %s, quiet steps start no Node, and the one that crosses does", async (shell) => {
    const own = await session(name, shell).begin();
    const outcomes = [];
    for (const used of [30_000, 60_000, 74_000, 76_000, 77_000])
      outcomes.push(await own.play("step", own.host.step({ used, output: 10, results: ['é 好 \\ " }'] })));
    expect(outcomes.map(({ skipped, said }) => (skipped ? "skipped" : said.join()))).toEqual([
      "skipped",
      "skipped",
      "skipped",
      "headsUp",
      "",
    ]);
  });

  test("no reminder comes later than without the check", { timeout: 120_000 }, async () => {
    const size = fc.oneof({ weight: 5, arbitrary: fc.nat(6000) }, fc.nat(34_000), fc.nat(90_000));
    const step = fc.record({
      growth: fc.oneof({ weight: 8, arbitrary: fc.nat(7000) }, fc.integer({ min: -15_000, max: 40_000 })),
      output: fc.nat(4000),
      sizes: fc.oneof(fc.tuple(size), fc.array(size, { maxLength: 5 })),
    });
    const total = { skipped: 0, said: 0 };
    const property = fc.asyncProperty(fc.array(step, { minLength: 10, maxLength: 14 }), async (steps) => {
      const own = session(name);
      const heard = { said: new Set(), unchecked: new Set() };
      let used = 35_000;
      await own.play("prompt", own.host.prompt("Begin."), true);
      for (const { growth, output, sizes } of steps) {
        used = Math.max(5000, used + growth);
        const played = own.host.step({ used, output, results: sizes.map((length) => "x".repeat(length)) });
        let outcome = await own.play("step", played, true);
        if (!sizes.length) outcome = await own.play("prompt", own.host.prompt("Go on."), true);
        const level = (kinds) =>
          Math.max(0, ...[...kinds].map((kind) => ["headsUp", "due", "emergency"].indexOf(kind) + 1));
        for (const side of ["said", "unchecked"]) for (const kind of outcome[side]) heard[side].add(kind);
        expect(level(heard.said)).toBeGreaterThanOrEqual(level(heard.unchecked));
        total.skipped += outcome.skipped;
        total.said += outcome.said.length;
      }
    });
    await fc.assert(property, { seed: 17, numRuns: 12, endOnFailure: true });
    expect(Math.min(total.skipped, total.said)).toBeGreaterThan(12);
  });

  test("small results that cross only together are added up", async () => {
    const own = await session(name).begin();
    const results = Array.from({ length: 6 }, () => "x".repeat(6000));
    expect((await own.play("step", own.host.step({ used: 63_000, output: 10, results }))).said).toEqual([
      "headsUp",
    ]);
  });

  test("a prompt and the end of a turn are checked like a step, unless the prompt holds a record of ours", async () => {
    const own = await session(name).begin();
    const prompt = (text) => own.play("prompt", own.host.prompt(text));
    expect(await own.play("stop", { ...own.next([]), payloads: [{}] })).toMatchObject({ skipped: 1 });
    expect(await prompt("And the tests.")).toMatchObject({ skipped: 1 });
    expect(await prompt("[context-guardian] Continuing earlier work, record x")).toMatchObject({
      skipped: 0,
    });
    await own.play("stop", { ...own.host.step({ used: 70_000, output: 10, results: [] }), payloads: [{}] });
    expect(await prompt("x".repeat(20_000))).toMatchObject({ said: ["headsUp"] });
  });

  const withFields = (own, fields) => {
    const played = own.next();
    return { ...played, payloads: played.payloads.map((payload) => ({ ...payload, ...fields })) };
  };
  const rewrite = (path, change) => writeFileSync(path, change(readFileSync(path, "utf8")));
  const DOUBTS = {
    "no allowance": (own) => rmSync(own.allowance),
    "half an allowance": (own) => rewrite(own.allowance, (text) => text.slice(0, text.indexOf("field"))),
    "a changed number": (own) => rewrite(own.allowance, (text) => text.replace("below ", "below 9")),
    "commands in the allowance": (own) =>
      rewrite(own.allowance, (text) => text.replace(/^(from|absent) .*/gm, `$1 a[$(touch ${own.root}/ran)]`)),
    "a new config file": (own) => void own.write(".context-guardian.json", { reminders: "once" }),
    "a changed variable": (own) => void Object.assign(own.env, { CONTEXT_GUARDIAN_LIMIT: "90000" }),
    "another model": (own) => withFields(own, { model: "another" }),
    "a subagent": (own) => withFields(own, { agent_id: "a1" }),
    "a large payload": (own) => own.next(["x".repeat(70_000)]),
    "a very long row": (own) => appendFileSync(own.transcript, lines([{ type: "x", data: "x".repeat(2e6) }])),
    "an image": (own) => own.next([[{ type: "image", data: "AA" }]]),
    "a count that fell": (own) => own.host.step({ used: 9000, output: 10, results: ["ok"] }),
    "a compaction": (own) =>
      appendFileSync(
        own.transcript,
        lines([boundary(), { type: "compacted" }, { type: "user", content: "<state_snapshot>" }]),
      ),
  };
  test.each(Object.keys(DOUBTS))("%s starts Node", async (doubt) => {
    const own = await session(name).begin();
    expect(await own.skips()).toBe(true);
    expect(await own.skips(DOUBTS[doubt](own))).toBe(false);
    expect(existsSync(join(own.root, "ran"))).toBe(false);
  });

  test("an older file that is moved over the config starts Node", async () => {
    const own = session(name);
    const [config, backup] = [
      own.write(".context-guardian.json", {}),
      own.write("backup.json", { limit: 9000 }),
    ];
    for (const path of [config, backup, own.project]) utimesSync(path, 1, 1);
    await own.begin();
    expect(await own.skips()).toBe(true);
    renameSync(backup, config);
    expect(await own.skips()).toBe(false);
  });

  test("a payload that is not whole yet starts Node", async () => {
    const own = await session(name).begin();
    const { before, payloads } = own.next();
    appendFileSync(own.transcript, lines(before));
    const text = JSON.stringify(own.payloadOf("step", payloads[0]));
    expect([own.passes(text), own.passes(text.slice(0, text.lastIndexOf("}", text.length - 2) + 1))]).toEqual(
      [true, false],
    );
  });
});

test.skipIf(process.platform === "win32").each([
  ["gemini", () => ({ id: "summary", type: "user", content: "<state_snapshot>a</state_snapshot>" })],
  ["claude-code", boundary],
])(
  "on %s, a compaction that is found at the end of a turn is restored at the next prompt",
  async (name, row) => {
    const own = await session(name).begin();
    const compaction = { ...row(), timestamp: new Date(Date.now() + 1).toISOString() };
    const { before } = own.host.step({ used: 9000, output: 10, results: [] });
    await own.play("stop", { before: [compaction, ...before], payloads: [{}], after: [] });
    expect(await own.play("prompt", own.host.prompt("Go on."))).toMatchObject({ said: ["restore"] });
  },
);

test.skipIf(process.platform === "win32")(
  "steps stay quiet with a window other than the one that Claude Code reports",
  async () => {
    const own = session("claude-code");
    own.env.CONTEXT_GUARDIAN_WINDOW = "150000";
    await own.begin();
    expect(await own.skips()).toBe(true);
    const { payloads, ...rows } = own.next();
    const changed = { ...payloads[0], context_window: { context_window_size: 150_000 } };
    expect(await own.skips({ ...rows, payloads: [changed] })).toBe(false);
  },
);

test.skipIf(process.platform === "win32")(
  "a record that Gemini CLI cuts in a turn's last request comes again with the next prompt",
  async () => {
    const own = await session("gemini").begin();
    const timestamp = new Date(Date.now() + 1).toISOString();
    appendFileSync(
      own.transcript,
      lines([{ id: "s", type: "user", timestamp, content: "<state_snapshot></state_snapshot>" }]),
    );
    const content = `<hook_context>${marked("restore", "The record.")}</hook_context>`;
    const restoring = { ...own.next(), after: [{ id: "holder", type: "user", content }] };
    expect(await own.play("step", restoring)).toMatchObject({ said: ["restore"] });
    expect(await own.skips()).toBe(true);

    const cut = { $patch: { updates: [{ id: "holder", content: "[masked]" }] } };
    await own.play("stop", { before: [cut, ...own.next([]).before], payloads: [{}], after: [] });
    expect(await own.play("prompt", own.host.prompt("Go on."))).toMatchObject({ said: ["restore"] });
  },
);

test.skipIf(process.platform === "win32")(
  "a response that Claude Code has not written yet is waited for only if it could matter",
  async () => {
    const own = await session("claude-code").begin();
    const unwritten = (secondsStill) => {
      utimesSync(own.transcript, Date.now() / 1000, Date.now() / 1000 - secondsStill);
      return own.passes(JSON.stringify(own.payloadOf("step", own.next().payloads[0])));
    };
    expect([unwritten(60), unwritten(-60)]).toEqual([true, false]);
    await own.play("step", own.host.step({ used: 60_000, output: 10, results: ["ok"] }));
    expect(unwritten(60)).toBe(false);
  },
);

test.runIf(process.platform === "linux")("a find that compares whole seconds still waits", async () => {
  const own = await session("claude-code").begin();
  // As BSD's, just after the clock has reached second 1001: it prints a file whose second is not a later one.
  const find = `#!/bin/sh\n[ "$(stat -c %Y "$2")" -gt $((1001 - \${5%% *})) ] || echo "$2"\n`;
  chmodSync(own.write(join(own.root, "bin/find"), find), 0o755);
  const passesIfWrittenAt = (second) => {
    utimesSync(own.transcript, second, second);
    return own.passes(JSON.stringify(own.payloadOf("step", own.next().payloads[0])));
  };
  expect([999.99, 1000.99].map(passesIfWrittenAt)).toEqual([true, false]);
});
