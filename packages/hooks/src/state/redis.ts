import type { Store } from "@context-guardian/core";
import { pageOf } from "@context-guardian/core/internal";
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
const REMOVE_FIELD = 'return redis.call("HDEL", KEYS[1], ARGV[1])';

/** Keeps each context in one hash, so that its snapshot, handoff and journal expire together. */
export function redisStore(
  redis: Pick<Redis, "hget" | "eval" | "del">,
  { prefix = "context-guardian:", ttlSeconds = 7 * 24 * 3600 }: RedisStoreOptions = {},
): Store {
  if (!Number.isSafeInteger(ttlSeconds) || ttlSeconds < 1) {
    throw new TypeError('context-guardian: "ttlSeconds" must be a whole number from 1');
  }
  const locate = (context: string, name: string) => pageOf(context) ?? { context, name };
  return {
    async read(key, entry) {
      const { context, name } = locate(key, entry);
      return (await redis.hget(prefix + context, name)) ?? undefined;
    },
    async swap(key, entry, expected, next) {
      const { context, name } = locate(key, entry);
      const held = expected === undefined ? [] : [expected];
      return Number(await redis.eval(SWAP, 1, prefix + context, name, next, ttlSeconds, ...held)) === 1;
    },
    async remove(key) {
      const page = pageOf(key);
      if (page) await redis.eval(REMOVE_FIELD, 1, prefix + page.context, page.name);
      else await redis.del(prefix + key);
    },
  };
}
