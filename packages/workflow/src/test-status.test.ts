import { expect, it } from "vitest";
import { readTestStatus } from "./test-status.ts";

it("reads the result, with its time in milliseconds", () => {
  expect(readTestStatus("pass|0|1800000000\n")).toEqual({ passed: true, failures: 0, at: 1_800_000_000_000 });
  expect(readTestStatus("\uFEFFFAIL | 2 | 1800000000\r\n")).toMatchObject({ passed: false, failures: 2 });
});

it.each(["", "pass|0", "maybe|0|1800000000", "pass|0|1800000000000"])("makes nothing of %j", (text) => {
  expect(readTestStatus(text)).toBeUndefined();
});
