import type { Store } from "@context-guardian/core";
import type { Redis } from "ioredis";

export interface RedisStoreOptions {
  /** Put before each context's id. Default `context-guardian:`. */
  prefix?: string;
  /** How long a context lives after its last write. Default seven days. */
  ttlSeconds?: number;
}

/** WATCH belongs to a connection, which callers share, so the comparison runs in the server. */
const SWAP = `
if redis.call("HGET", KEYS[1], ARGV[1]) ~= (ARGV[4] or false) then return 0 end
redis.call("HSET", KEYS[1], ARGV[1], ARGV[2])
redis.call("EXPIRE", KEYS[1], ARGV[3])
return 1`;

/** Keeps each context in one hash, so that its snapshot, handoff and prompts expire together. */
export function redisStore(
  redis: Pick<Redis, "hget" | "eval" | "del">,
  { prefix = "context-guardian:", ttlSeconds = 7 * 24 * 3600 }: RedisStoreOptions = {},
): Store {
  if (!Number.isSafeInteger(ttlSeconds) || ttlSeconds < 1) {
    throw new TypeError('context-guardian: "ttlSeconds" must be a whole number from 1');
  }
  return {
    read: async (context, entry) => (await redis.hget(prefix + context, entry)) ?? undefined,
    async swap(context, entry, expected, next) {
      const held = expected === undefined ? [] : [expected];
      return Number(await redis.eval(SWAP, 1, prefix + context, entry, next, ttlSeconds, ...held)) === 1;
    },
    remove: async (context) => void (await redis.del(prefix + context)),
  };
}
