import { expect, test } from "vitest";
import { retryWhileBusy } from "./busy.ts";

function failing(...codes) {
  return () => {
    const code = codes.shift();
    if (code) throw Object.assign(new Error(code), { code });
    return "renamed";
  };
}

test("on Windows, waits for a file that is busy for a moment, but not for ever", () => {
  expect(retryWhileBusy(failing("EPERM", "EBUSY", "EACCES"), "win32")).toBe("renamed");
  expect(() => retryWhileBusy(failing(...Array(20).fill("EBUSY")), "win32")).toThrow("EBUSY");
});

test("does not retry other errors, or on other systems", () => {
  expect(() => retryWhileBusy(failing("ENOSPC"), "win32")).toThrow("ENOSPC");
  expect(() => retryWhileBusy(failing("EPERM"), "linux")).toThrow("EPERM");
});
