import { expect, test } from "vitest";
import { DEAD, machine } from "../hosts/claude-code/fixtures/session.ts";
import { withLock } from "./lock.ts";

test.each([
  ["is taken over at once if its holder has died", (own) => own, 1],
  ["is waited for if its holder is in another container, where its id means nothing", () => "elsewhere", 300],
])("a lock %s", async (_, spaceOf, leastSleeps) => {
  const place = machine();
  const { system } = place.session();
  const lock = place.write("file.lock", `${DEAD}-abc ${spaceOf(system.processes.space())}`);
  let sleeps = 0;
  await withLock({ ...system, sleep: async () => void sleeps++ }, lock.replace(".lock", ""), async () => {});
  expect(sleeps).toBeGreaterThanOrEqual(leastSleeps);
  expect(sleeps).toBeLessThan(leastSleeps * 10);
});
