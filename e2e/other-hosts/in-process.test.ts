import { describe, expect, test } from "vitest";
import { bash, handoff, heard, indented, play, read, save, work, write } from "../rig/agent.ts";
import { loggedErrors, sandbox } from "../rig/fixture.ts";
import { cacheBreaks } from "../rig/prefix.ts";
import { cli } from "../rig/process.ts";
import { IN_PROCESS_HOSTS } from "./in-process.ts";
import { CLIMB, climb, gitStatus, install, TASK } from "./journey.ts";

const recall = (query) => ({ tokens: 21_000, tools: [{ name: "recall", input: { query } }] });
const recordIn = ({ text }) => text.split("This is a record").slice(1).join("\nA SECOND RECORD");

describe.each(IN_PROCESS_HOSTS)("$name", ({ name, limit, connect, run }) => {
  test("two climbs: reminded until it saves, restored at once, and able to recall", async () => {
    const box = sandbox();
    const moves = [
      { tokens: 9000, tools: [bash("echo coupon $((7000 + 341)) expired"), write("cart.js", "total")] },
      ...climb(limit, "CLIMB-ONE"),
      work(limit + 100),
      work(20_000),
      { text: "The first part is done.", tokens: 21_000 },
      // The host is started again here.
      work(Math.round(limit * 0.86)),
      { tokens: Math.round(limit * 0.87), tools: [read("missing.js")] },
      work(Math.round(limit * 0.96)),
      work(limit + 100),
      recall("coupon expired"),
      { text: "Done.", tokens: 22_000 },
    ];
    const model = await connect(box, play(moves));
    await install(box, name);
    const first = await run(box, TASK);
    expect(first).toMatchObject({ status: 0, stderr: expect.stringContaining("handoff saved") });
    expect((await run(box, 'Now add "gift" cards.', { args: ["--continue"] })).status).toBe(0);

    const requests = model.requests.filter(({ kind }) => kind === "main");
    const [one, two] = [
      ["-", "-", ...CLIMB, "restore", "-"],
      ["-", "due", "again", "emergency", "restore", "other"],
    ];
    expect(requests.map(heard)).toEqual([...one, ...two]);
    for (const text of [TASK, "Handoff CLIMB-ONE", "cart.js"]) expect(recordIn(requests[8])).toContain(text);
    expect(requests[8].text.includes("Please save")).toBe(false);
    // It stays, in the same place, for as long as its context lasts.
    for (const later of requests.slice(9, 14)) expect(later.text.startsWith(requests[8].text)).toBe(true);
    const record = recordIn(requests[14]);
    expect(record).not.toContain("A SECOND RECORD");
    for (const text of [TASK, 'Now add "gift" cards.']) expect(record.split(text)).toHaveLength(2);
    expect(record).not.toContain('"Now add');
    expect(requests[15].latest).toContain("coupon 7341 expired");

    const summaries = model.requests.filter(({ kind }) => kind === "summary");
    expect(summaries.length).toBeGreaterThanOrEqual(2);
    for (const { text } of summaries) {
      expect(text.includes("[context-guardian] After this summary")).toBe(true);
      expect(heard({ latest: text })).toBe("-");
    }

    const report = async (...args) => (await cli(box, [...args, "--host", name])).stdout;
    const status = JSON.parse(await report("status", "--json"));
    expect(status).toMatchObject({ state: "normal", used: 22_000, limit, window: 200_000 });
    expect(await report("checkpoint")).toContain(TASK);
    expect(await report("history")).toMatch(
      /Handoff saved at step 7, 3 steps after it.*the record was restored.*No handoff was saved.*Recalled at step 1: coupon expired/s,
    );
    expect(gitStatus(box)).toBe("?? cart.js\n");
    expect(loggedErrors(box)).toBe("");
  });

  test("a request that the host tries again has its reminder once", async () => {
    const box = sandbox();
    const error = { status: 500, type: "server_error", message: "Overloaded" };
    const { requests } = await connect(box, play([work(9000), work(Math.round(limit * 0.86)), { error }]));
    await install(box, name);
    await run(box, TASK);
    expect(requests.map(heard)).toEqual(["-", "-", "due", "due"]);
    expect(requests[3].items).toEqual(requests[2].items);
  });

  test("a fork keeps its parent's cache, and is not charged for its parent's steps", async () => {
    const box = sandbox();
    const moves = [work(9000), work(limit + 100), work(9000), work(Math.round(limit * 0.77))];
    const model = await connect(box, play([...moves, { text: "Done.", tokens: 20_000 }]));
    await install(box, name);
    const listed = async () => JSON.parse((await cli(box, ["sessions", "--json"])).stdout);
    await run(box, TASK);
    const [parent] = await listed();
    const args = name === "pi" ? ["--fork", parent.session] : ["--continue", "--fork"];
    await run(box, "Try another way.", { args });
    await run(box, "And another.", { args: ["--continue"] });

    const requests = model.requests.filter(({ kind }) => kind === "main");
    expect(requests.map(heard)).toEqual(["-", "-", "restore", "-", "headsUp", "-", "-"]);
    expect(cacheBreaks(requests.map(({ items }) => items))).toEqual([2]);
    // Each of its two responses is 20,000 tokens at $3 a million, and 10 at $15.
    expect((await listed()).map(({ cost }) => cost)).toEqual([expect.closeTo(0.12), parent.cost]);
    expect(loggedErrors(box)).toBe("");
  });

  test("a headless task rotates through three contexts", async () => {
    const box = sandbox();
    box.env.CONTEXT_GUARDIAN_AFTER_HANDOFF = "rotate";
    const due = Math.round(limit * 0.86);
    const context = (mark) => [
      { tokens: 20_000, tools: [bash(`echo found-${mark}-$((6 * 7))`)] },
      work(due),
      save(due + 500, handoff(mark)),
    ];
    const moves = [
      ...context("ONE"),
      ...context("TWO"),
      recall("found-ONE"),
      { text: "STATUS: done", tokens: 22_000 },
    ];
    const { requests } = await connect(box, play(moves));
    await install(box, name);
    expect(await run(box, TASK)).toMatchObject({
      status: 0,
      stdout: expect.stringContaining("STATUS: done"),
    });

    expect(requests.map(heard)).toEqual([
      "-",
      "-",
      "due",
      "other+restore",
      "-",
      "due",
      "other+restore",
      "other",
    ]);
    for (const [index, mark] of [
      [3, "ONE"],
      [6, "TWO"],
      [7, "TWO"],
    ]) {
      const { text } = requests[index];
      expect(text.split(TASK)).toHaveLength(2);
      expect(text).toContain(indented(handoff(mark)));
      expect(text.includes('"command":"echo')).toBe(false);
    }
    expect(requests[7].latest).toContain("found-ONE-42");
    const history = (await cli(box, ["history"])).stdout;
    expect(
      history.match(/Rotated to a fresh context.*\nContext.*\n +Restored: conversation, handoff/g),
    ).toHaveLength(2);
    expect(history).toContain("Recalled at step 1: found-ONE");
    expect(JSON.parse((await cli(box, ["sessions", "--json"])).stdout)).toMatchObject([
      { host: name, task: TASK, state: "done", contexts: 3, cost: expect.any(Number) },
    ]);
    expect(loggedErrors(box)).toBe("");
  });
});
