import { execFileSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, readdirSync, rmSync } from "node:fs";
import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { heard, play, work } from "../rig/agent.ts";
import { CLAUDE_DIR, claude, connectModel } from "../rig/claude.ts";
import { loggedErrors, sandbox } from "../rig/fixture.ts";
import { ROOT, start } from "../rig/process.ts";
import { pack } from "./tarball.ts";

/** This machine's way to its registry, and nothing else of its environment. */
function registryAccess() {
  const userconfig = execFileSync("npm", ["config", "get", "userconfig"], { encoding: "utf8" }).trim();
  const wanted = /^(npm_config_(registry|cafile)|(https?|no)_proxy|NODE_EXTRA_CA_CERTS)$/i;
  const inherited = Object.entries(process.env).filter(([name]) => wanted.test(name));
  return { ...Object.fromEntries(inherited), npm_config_userconfig: userconfig };
}

/** A repository of the files as they are now, committed or not. */
function repository(box, folder) {
  const listed = execFileSync("git", ["ls-files", "-z", "-co", "--exclude-standard"], { cwd: ROOT });
  for (const file of listed.toString().split("\0"))
    if (file && existsSync(join(ROOT, file))) cpSync(join(ROOT, file), join(folder, file));
  for (const args of [["init"], ["add", "."], ["commit", "--message=Copy"]])
    execFileSync("git", args, { cwd: folder, env: box.env, stdio: "ignore" });
  return `git+${pathToFileURL(folder)}`;
}

test.each([
  ["a packed tarball", (_, folder) => `file:${pack("cli", folder)}`, false],
  ["a git URL", repository, true],
])("installed by npx from %s, it works with the source and npx's cache gone", async (_, source, builds) => {
  const box = sandbox();
  const outside = box.env.PATH.split(delimiter).filter((folder) => !folder.startsWith(ROOT));
  box.env.PATH = [CLAUDE_DIR, ...outside].join(delimiter);
  const model = await connectModel(box, play([work(30_000), work(145_000)]));
  const [folder, cache, data] = ["source", "cache", "data"].map((name) => join(box.root, name));
  mkdirSync(folder);

  const env = { ...registryAccess(), npm_config_cache: cache, XDG_DATA_HOME: data };
  const command = `npx --yes "${source(box, folder)}" install --yes`;
  // util-linux's `script` lends the command a terminal.
  const installed = await start(box, "script", ["-qec", command, "/dev/null"], { env });
  expect(installed.status, installed.stdout + installed.stderr).toBe(0);
  expect(installed.stdout.includes("Building context-guardian")).toBe(builds);
  if (builds) {
    // pnpm's store has an index file for each package that it fetched.
    const fetched = readdirSync(data, { recursive: true }).filter((file) => file.endsWith(".json"));
    expect(fetched.some((file) => file.includes("xstate"))).toBe(true);
    expect(fetched.filter((file) => /anthropic|openai|gemini|langchain/.test(file))).toEqual([]);
  }
  for (const gone of [folder, cache, data]) rmSync(gone, { recursive: true, force: true });

  expect((await claude(box, "Add a discount.", { plugin: null })).status).toBe(0);
  expect(model.requests.filter(({ kind }) => kind === "main").map(heard)).toEqual(["-", "-", "due"]);
  expect(loggedErrors(box)).toBe("");

  const suggested = /^ {2}(.* doctor)$/m.exec(installed.stdout)[1];
  const doctor = await start(box, "sh", ["-c", suggested], { env: { TMPDIR: box.root } });
  expect(doctor.status, doctor.stdout + doctor.stderr).toBe(0);
});
