import { createGuardian } from "@context-guardian/core";
import { redisStore } from "@context-guardian/hooks/redis";
import { type Job, Worker } from "bullmq";
import { Redis } from "ioredis";
import { loop } from "../own-loop/loop.ts";

const [url = "", fate] = process.argv.slice(2);

/** The doomed worker gets no chance to clean up, as when its machine is lost. */
function onChange({ state }: { state: string }): void {
  if (fate === "doomed" && state === "handedOff") process.kill(process.pid, "SIGKILL");
}

const connection = new Redis(url, { maxRetriesPerRequest: null });
const guardian = createGuardian({ limit: 180_000, store: redisStore(connection), onChange });

async function work({ id, data: task, attemptsStarted }: Job<string>): Promise<string> {
  const context = `job-${id}`;
  await guardian.prompt(context, task);
  // BullMQ hands a dead worker's job to another, which opens with the record instead of the task.
  const answer = await loop(guardian, context, attemptsStarted > 1 ? await guardian.reset(context) : task);
  await guardian.forget(context);
  return answer;
}

// Short waits, so that the death is noticed within seconds.
const worker = new Worker("tasks", work, { connection, lockDuration: 4000, stalledInterval: 1000 });
worker.on("active", (job) => process.send?.(job.name));
process.on("disconnect", () => process.exit());
