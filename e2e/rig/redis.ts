import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { createInterface } from "node:readline";

export const NO_REDIS = "redis-server is not installed";

export function hasRedis(): boolean {
  return spawnSync("redis-server", ["--version"]).status === 0;
}

export interface RedisServer {
  url: string;
  stop(): Promise<void>;
}

/** Starts a throw-away `redis-server` on loopback, which writes nothing to disk. */
export async function startRedis(): Promise<RedisServer> {
  if (!hasRedis()) throw new Error(`${NO_REDIS}: get it from your package manager, such as apt or brew`);
  let log = "";
  // Redis cannot pick a port itself, and another process may take the one that we found.
  for (let attempt = 0; attempt < 3; attempt++) {
    const port = await freePort();
    const server = spawn("redis-server", ["--bind", "127.0.0.1", "--port", `${port}`, "--save", ""]);
    const exited = once(server, "exit");
    const kill = () => void server.kill("SIGKILL");
    process.once("exit", kill);
    for await (log of createInterface(server.stdout)) {
      if (!log.includes("Ready to accept connections")) continue;
      return {
        url: `redis://127.0.0.1:${port}`,
        stop: async () => void (await Promise.all([kill(), exited])),
      };
    }
  }
  throw new Error(`redis-server did not start: ${log}`);
}

async function freePort(): Promise<number> {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), "close");
  return port;
}
