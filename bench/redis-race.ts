import { fork } from "node:child_process";
import { once } from "node:events";
import { createGuardian } from "@context-guardian/core";
import { redisStore } from "@context-guardian/hooks/redis";
import { Redis } from "ioredis";
import { startRedis } from "../e2e/rig/redis.ts";

/** Two processes step one context at once. `conflicts` shows that they really met. */
export async function race(stepsEach: number): Promise<{ kept: number; conflicts: number }> {
  const server = await startRedis();
  const redis = new Redis(server.url);
  const execArgv = ["--import", "tsx"];
  const racers = [0, 1].map(() =>
    fork(new URL("redis-racer.ts", import.meta.url), [server.url, `${stepsEach}`], { execArgv }),
  );
  const failed = new AbortController();
  for (const racer of racers) racer.on("exit", (code) => code && failed.abort("A racer failed"));
  const reports = () => Promise.all(racers.map((racer) => once(racer, "message", { signal: failed.signal })));
  try {
    await reports();
    for (const racer of racers) racer.send("go");
    const conflicts = (await reports()).reduce((sum, [count]) => sum + count, 0);
    const { tokens } = await createGuardian({ limit: 1_000_000, store: redisStore(redis) }).status("race");
    return { kept: tokens, conflicts };
  } finally {
    for (const racer of racers) racer.kill();
    redis.disconnect();
    await server.stop();
  }
}
