import { memoryStore, type Store } from "@context-guardian/core";
import { cellOf, update } from "@context-guardian/core/internal";
import { fileStore } from "@context-guardian/hooks/file";
import { redisStore } from "@context-guardian/hooks/redis";
import { Redis } from "ioredis";
import { afterAll, beforeEach, describe, expect, onTestFinished, test } from "vitest";
import { hasRedis, NO_REDIS, startRedis } from "./rig/redis.ts";
import { createSandbox } from "./rig/sandbox.ts";

const server = hasRedis() ? await startRedis() : undefined;
const redis = server && new Redis(server.url);
if (!server) console.warn(`${NO_REDIS}, so the tests of the Redis store are skipped`);
afterAll(async () => {
  await redis?.quit();
  await server?.stop();
});

const STORES = {
  memory: memoryStore,
  redis: () => redis && redisStore(redis, { prefix: `${crypto.randomUUID()}:` }),
  file() {
    const box = createSandbox();
    onTestFinished(box.dispose);
    return fileStore(box.state);
  },
};
const ENTRIES = ["snapshot", "handoff", "checkpoint", "view"];

describe.each(Object.keys(STORES))("the %s store", (name) => {
  let store: Store;
  beforeEach(({ skip }) => {
    store = STORES[name]();
    skip(!store, NO_REDIS);
  });

  test("writes only over the value that was expected", async () => {
    expect(await store.swap("a", "snapshot", "one", "two")).toBe(false);
    expect(await store.read("a", "snapshot")).toBeUndefined();
    expect(await store.swap("a", "snapshot", undefined, "one")).toBe(true);
    expect(await store.swap("a", "snapshot", undefined, "two")).toBe(false);
    expect(await store.swap("a", "snapshot", "other", "two")).toBe(false);
    expect(await store.swap("a", "snapshot", "one", "two")).toBe(true);
    expect(await store.read("a", "snapshot")).toBe("two");
  });

  test("tells an empty value from none", async () => {
    expect(await store.swap("a", "handoff", "", "one")).toBe(false);
    await store.swap("a", "handoff", undefined, "");
    expect(await store.read("a", "handoff")).toBe("");
    expect(await store.swap("a", "handoff", undefined, "one")).toBe(false);
    expect(await store.swap("a", "handoff", "", "one")).toBe(true);
  });

  test("gives back a large text in any script unchanged", async () => {
    const text = ' 引き継ぎ 🧭 "quoted" \\ \0\r\n'.repeat(40_000);
    await store.swap("a", "handoff", undefined, text);
    expect((await store.read("a", "handoff")) === text).toBe(true);
    expect(await store.swap("a", "handoff", text, "next")).toBe(true);
  });

  test("keeps entries and contexts apart, and removes one context whole", async () => {
    const all = (id) => Promise.all(ENTRIES.map((entry) => store.read(id, entry)));
    for (const id of ["a", "ab"])
      for (const entry of ENTRIES) await store.swap(id, entry, undefined, id + entry);
    await store.remove("a");
    await store.remove("never-written");
    expect(await all("a")).toEqual(ENTRIES.map(() => undefined));
    expect(await all("ab")).toEqual(ENTRIES.map((entry) => `ab${entry}`));
  });

  test("lets one of several writers win, so that no update is lost", async () => {
    // Writers that share one store object would take turns.
    const add = () => update(cellOf({ ...store }, "a", "snapshot"), (count = "0") => `${Number(count) + 1}`);
    await Promise.all(Array.from({ length: 12 }, add));
    expect(await store.read("a", "snapshot")).toBe("12");
  });
});

test("in Redis a context is one key, whose life each write renews", async ({ skip }) => {
  skip(!redis, NO_REDIS);
  const store = redisStore(redis, { ttlSeconds: 5000 });
  await store.swap("job", "handoff", undefined, "one");
  await redis.expire("context-guardian:job", 600);
  await store.swap("job", "snapshot", undefined, "two");
  expect(await redis.hgetall("context-guardian:job")).toEqual({ handoff: "one", snapshot: "two" });
  expect(await redis.ttl("context-guardian:job")).toBeGreaterThan(600);
  expect(() => redisStore(redis, { ttlSeconds: 0 })).toThrow('"ttlSeconds" must be');
});
