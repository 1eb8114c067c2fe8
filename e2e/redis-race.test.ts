import { expect, test } from "vitest";
import { race } from "../bench/redis-race.ts";
import { hasRedis, NO_REDIS } from "./rig/redis.ts";

test("two processes racing on one Redis key lose no update", async ({ skip }) => {
  skip(!hasRedis(), NO_REDIS);
  const { kept, conflicts } = await race(200);
  expect(conflicts).toBeGreaterThan(0);
  expect(kept).toBe(400);
});
