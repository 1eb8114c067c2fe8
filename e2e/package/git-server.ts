import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";
import type { Sandbox } from "../rig/sandbox.ts";

/** Serves the repositories in the sandbox's root on loopback, since Claude Code refuses a `file:` URL. */
export async function serveGit(box: Sandbox): Promise<string> {
  const server = createServer(async (request, response) => {
    const [PATH_INFO, QUERY_STRING] = String(request.url).split("?");
    const env = {
      ...box.env,
      GIT_PROJECT_ROOT: box.root,
      GIT_HTTP_EXPORT_ALL: "1",
      REQUEST_METHOD: request.method,
      CONTENT_TYPE: request.headers["content-type"],
      PATH_INFO,
      QUERY_STRING,
    };
    const input = await buffer(request);
    const { stdout } = spawnSync("git", ["http-backend"], { env, input, maxBuffer: Infinity });
    const bodyStart = stdout.indexOf("\r\n\r\n") + 4;
    const type = /^Content-Type: (.*)\r$/m.exec(stdout.toString("latin1", 0, bodyStart))?.[1];
    response.writeHead(type ? 200 : 404, { "content-type": type ?? "text/plain" });
    response.end(stdout.subarray(bodyStart));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  box.defer(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}
