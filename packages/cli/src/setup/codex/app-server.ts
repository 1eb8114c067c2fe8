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
  const result = await ask("list its hooks", "hooks/list", { cwds: [process.cwd()] });
  return listing.parse(result).data.flatMap(({ hooks }) => hooks);
}

/** Has Codex delete keys from its config, which keeps the file's comments and layout. */
export async function deleteFromConfig(keyPaths: string[]): Promise<void> {
  const edits = keyPaths.map((keyPath) => ({ keyPath, mergeStrategy: "replace", value: null }));
  await ask("change its config", "config/batchWrite", { edits });
}

/** @param purpose Follows "Codex could not" in an error. */
async function ask(purpose: string, method: string, params: object): Promise<unknown> {
  const clientInfo = { name: manifest.name, version: manifest.version };
  const requests = [
    { id: 1, method: "initialize", params: { clientInfo } },
    { id: 2, method, params },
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
      if (error) throw new Error(`Codex could not ${purpose}: ${error.message}`);
      return result;
    }
    throw new Error(`Codex could not ${purpose}: \`codex app-server\` ended without an answer.`);
  } finally {
    stdin?.end();
    stdout?.resume();
  }
}
