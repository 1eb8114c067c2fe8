import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { lines, response, use } from "../../packages/hooks/src/hosts/claude-code/fixtures/rows.ts";
import { loggedErrors, sandbox } from "../rig/fixture.ts";
import { CLI, cli } from "../rig/process.ts";

function fullStep(box, calls = [use()]) {
  const transcript_path = box.write(join(box.root, "t.jsonl"), lines(response(145_000, calls)));
  const common = { session_id: "s", transcript_path, cwd: box.project };
  return calls.map((call) => JSON.stringify({ ...common, hook_event_name: "PostToolUse", ...call }));
}

/** Starts the hook with a stdin that stays open. */
function held(box) {
  const child = spawn(process.execPath, [CLI, "hook"], { env: box.env });
  box.defer(() => child.kill("SIGKILL"));
  return {
    stdin: child.stdin,
    ended: Promise.all([once(child, "exit").then(([status]) => status), text(child.stdout)]),
  };
}

test.each(["", "not json", "null", "[]", '{"hook_event_name":"PostToolBatch"}', "\0\0"])(
  "%j on stdin: exit 0, silent, logged",
  async (stdin) => {
    const box = sandbox();
    expect(await cli(box, ["hook"], { stdin })).toEqual({ status: 0, stdout: "", stderr: "" });
    expect(loggedErrors(box)).toMatch(/JSON|payload/);
  },
);

test("acts once the JSON is whole, though it comes in pieces and stdin never closes", async () => {
  const box = sandbox();
  const [payload] = fullStep(box, [use("Bash", { command: "echo é" })]);
  const bytes = Buffer.from(payload);
  const { stdin, ended } = held(box);
  let sent = 0;
  for (const end of [bytes.indexOf("é") + 1, bytes.indexOf("}") + 1, bytes.length]) {
    // Hosts under load pause for seconds.
    await sleep(1200);
    stdin.write(bytes.subarray(sent, end));
    sent = end;
  }
  expect(await ended).toEqual([0, expect.stringContaining("A handoff is due")]);
});

test("gives up by itself on a payload that never ends", async () => {
  const box = sandbox();
  const { stdin, ended } = held(box);
  stdin.write('{"hook_event_name":');
  expect(await ended).toEqual([0, ""]);
  expect(loggedErrors(box)).toContain("No whole JSON payload");
});

test("refuses a payload past its limit, under a memory cap", async () => {
  const box = sandbox();
  const run = await cli(box, ["hook"], {
    stdin: `{"a":"${"x".repeat(70e6)}"}`,
    env: { NODE_OPTIONS: "--max-old-space-size=64" },
  });
  expect(run).toEqual({ status: 0, stdout: "", stderr: "" });
  expect(loggedErrors(box)).toContain("over the limit of 64 MB");
});

test("twelve processes for one step give one reminder", async () => {
  const box = sandbox();
  const payloads = fullStep(
    box,
    Array.from({ length: 12 }, () => use()),
  );
  const runs = await Promise.all(payloads.map((stdin) => cli(box, ["hook"], { stdin })));
  expect(runs.filter(({ stdout }) => stdout)).toHaveLength(1);
  expect(loggedErrors(box)).toBe("");
});

test("a code cache that is damaged is not used and is made again", async () => {
  const box = sandbox();
  const step = async () => (await cli(box, ["hook"], { stdin: fullStep(box)[0] })).stdout;
  await step();
  const cache = join(box.state, "cache", readdirSync(join(box.state, "cache"))[0]);
  const sound = readFileSync(cache);
  const zeroed = (share) =>
    Buffer.from(sound).fill(0, Math.floor(sound.length * share), Math.floor(sound.length * share) + 4096);
  for (const damaged of [zeroed(0.1), zeroed(0.5), zeroed(0.9), sound.subarray(0, -1000), Buffer.alloc(0)]) {
    writeFileSync(cache, damaged);
    expect(await step()).toContain("still due");
    expect(readFileSync(cache).equals(damaged)).toBe(false);
  }
});
