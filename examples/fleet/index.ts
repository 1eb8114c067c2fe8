import { fork } from "node:child_process";
import { once } from "node:events";
import { Queue, QueueEvents } from "bullmq";
import { Redis } from "ioredis";
import { startRedis } from "../../e2e/rig/redis.ts";
import { TASK } from "../scripted/script.ts";

const redis = await startRedis();
const connection = new Redis(redis.url, { maxRetriesPerRequest: null });
const [queue, events] = [new Queue("tasks", { connection }), new QueueEvents("tasks", { connection })];
await events.waitUntilReady();
const jobs = await queue.addBulk(
  ["shop", "blog"].map((name) => ({ name, data: `Database ${name}: ${TASK}` })),
);
const answers = Promise.all(jobs.map(async (job) => `${job.name}: ${await job.waitUntilFinished(events)}`));

function startWorker(name: string) {
  return fork(new URL("worker.ts", import.meta.url), [redis.url, name])
    .on("message", (job) => console.log(`== the ${name} worker takes ${job}`))
    .on("exit", (code, signal) => {
      if (code) throw new Error(`The ${name} worker failed`);
      if (signal) console.log(`== the ${name} worker was killed`);
    });
}

await once(startWorker("doomed"), "message");
const survivor = startWorker("surviving");
console.log((await answers).join("\n"));

survivor.disconnect();
await Promise.all([once(survivor, "exit"), events.close(), queue.close()]);
await connection.quit();
await redis.stop();
