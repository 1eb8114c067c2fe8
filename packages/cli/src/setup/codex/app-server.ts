import { createInterface } from "node:readline";
import { startProgram } from "@context-guardian/hooks/internal";
import * as z from "zod/mini";
import manifest from "../../../package.json" with { type: "json" };

const DEADLINE = 60_000;

export interface ListedHook {
  pluginId?: string | null;
  eventName: string;
  sourcePath: string;
  enabled: boolean;
  trustStatus: string;
}

/** The hooks that Codex would load here. Only its app server can tell whether they are trusted. */
export async function listHooks(): Promise<ListedHook[]> {
  const hook = z.object({
    pluginId: z.nullish(z.string()),
    eventName: z.string(),
    sourcePath: z.string(),
    enabled: z.boolean(),
    trustStatus: z.string(),
  });
  const listing = z.object({ data: z.array(z.object({ hooks: z.array(hook) })) });
  const requests = [
    {
      id: 1,
      method: "initialize",
      params: { clientInfo: { name: manifest.name, version: manifest.version } },
    },
    { id: 2, method: "hooks/list", params: { cwds: [process.cwd()] } },
  ];
  const { stdin, stdout } = startProgram("codex", ["app-server"], {
    stdio: ["pipe", "pipe", "ignore"],
    timeout: DEADLINE,
  }).on("error", () => {});
  try {
    // It ends when its stdin does, even with a request unanswered.
    stdin?.on("error", () => {}).write(requests.map((request) => `${JSON.stringify(request)}\n`).join(""));
    for await (const line of stdout ? createInterface({ input: stdout }) : []) {
      const { id, result, error } = JSON.parse(line);
      if (id !== 2) continue;
      if (error) throw new Error(`Codex could not list its hooks: ${error.message}`);
      return listing.parse(result).data.flatMap(({ hooks }) => hooks);
    }
    throw new Error("`codex app-server` ended without listing the hooks.");
  } finally {
    stdin?.end();
    stdout?.resume();
  }
}
