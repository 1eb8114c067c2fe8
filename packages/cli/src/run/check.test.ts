import { expect, test } from "vitest";
import { runCheck } from "./check.ts";

const check = (command, { task = "", timeoutSeconds = 60, signal = new AbortController().signal } = {}) =>
  runCheck({ command, retries: 0, timeoutSeconds }, task, signal);

test("the task reaches the check as text", async () => {
  const task = '"; $(exit 9) `exit 9`';
  expect(await check('printf %s "$CONTEXT_GUARDIAN_TASK"', { task })).toEqual({
    passed: true,
    status: "exit status 0",
    output: task,
  });
});

test("a long output keeps its start and end, without secrets or escape codes", async () => {
  const { passed, status, output } = await check(
    `printf 'first \\033[31mDB_PASSWORD=8472!kdj\\n'; seq 300000; echo last; exit 3`,
  );
  expect([passed, status]).toEqual([false, "exit status 3"]);
  expect(output).toMatch(/^first DB_PASSWORD=.*left out.*300000\nlast$/s);
  expect(output).not.toContain("8472!kdj");
  expect(output.length).toBeLessThan(8100);
});

test("a check that hangs fails at its timeout, and one that waits for input gets none", async () => {
  expect(await check("sleep 600", { timeoutSeconds: 1 })).toMatchObject({
    passed: false,
    status: "stopped after 1 second",
  });
  expect(await check("cat")).toMatchObject({ passed: true });
});

test("a process that the check leaves behind does not hold it up", async () => {
  expect(await check("sleep 600 & echo started >&2")).toMatchObject({ passed: true, output: "started" });
});

test("an interruption stops the check, and is no failure of it", async () => {
  await expect(check("sleep 600", { signal: AbortSignal.timeout(100) })).rejects.toThrow(/timeout/);
});

test.each([
  [
    "ok 1 - reports an error: no total\nnot ok 2 - rounds down\n# fail 1\n# todo 0",
    ["not ok 2 - rounds down"],
  ],
  [" ✓ throws a TypeError\n FAIL  cart.test.ts > rounds", ["FAIL cart.test.ts > rounds"]],
  ["cart.ts(3,1): error TS2322: Wrong type.", ["cart.ts(3,1): error TS2322: Wrong type."]],
  ["test_a.py::test_error PASSED\nE   assert 99 == 100", ["E assert 99 == 100"]],
  ["test a ... ok\ntest b ... FAILED\nresult: 3 passed; 0 failed", ["test b ... FAILED"]],
])("the lines that name a failure are found in the middle of %j", async (printed, failures) => {
  expect(await check(`seq 30000; echo '${printed}'; seq 30000; exit 1`)).toMatchObject({ failures });
});
