// One side of a race: sends uncounted steps of one token each, which the snapshot adds up.
import { once } from "node:events";
import { createGuardian, type Store } from "@context-guardian/core";
import { redisStore } from "@context-guardian/hooks/redis";
import { Redis } from "ioredis";

const [url = "", steps] = process.argv.slice(2);
const redis = new Redis(url);
const store = redisStore(redis);
let conflicts = 0;
let start: Promise<unknown> | undefined;
const swap: Store["swap"] = async (...args) => {
  // Both racers wait here with the same first snapshot in hand, so they are sure to meet.
  start ??= Promise.all([once(process, "message"), process.send?.("ready")]);
  await start;
  const won = await store.swap(...args);
  if (!won) conflicts++;
  return won;
};
const guardian = createGuardian({ limit: 1_000_000, store: { ...store, swap } });

for (let i = 0; i < Number(steps); i++) await guardian.step("race", { used: null, pending: 1 });
await redis.quit();
process.send?.(conflicts, () => process.disconnect());
