import { execFileSync } from "node:child_process";
import { cpSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { expect, test } from "vitest";
import { handoff, heard, play, save, work } from "../rig/agent.ts";
import { CLAUDE, claude, connectModel } from "../rig/claude.ts";
import { loggedErrors, sandbox } from "../rig/fixture.ts";
import { PLUGIN, ROOT, start } from "../rig/process.ts";
import { serveGit } from "./git-server.ts";

const ID = "context-guardian@context-guardian";

test("the release's branch installs and updates through Claude Code's plugin commands, and guards", async () => {
  const box = sandbox();
  const model = await connectModel(box, play([work(145_000), save(146_000, handoff("A")), work(170_000)]));
  const git = (...args) => execFileSync("git", args, { cwd: box.project, env: box.env, stdio: "pipe" });
  async function plugin(...args) {
    const { status, stdout, stderr } = await start(box, CLAUDE, ["plugin", ...args]);
    expect(status, stdout + stderr).toBe(0);
    return stdout;
  }

  // The sandbox's project stands in for the checkout, and its main branch has no plugin.
  const remote = join(box.root, "guardian.git");
  git("clone", "--bare", ".", remote);
  const built = join(box.project, "packages/skill");
  cpSync(PLUGIN, built, { recursive: true, filter: (path) => basename(path) !== "node_modules" });
  async function release(version) {
    const manifest = join(built, ".claude-plugin/plugin.json");
    box.write(manifest, { ...JSON.parse(readFileSync(manifest, "utf8")), version });
    const script = join(ROOT, "scripts/plugin-branch.mjs");
    const { status, stderr } = await start(box, process.execPath, [script, remote]);
    expect(status, stderr).toBe(0);
  }

  await release("8.0.0");
  await plugin("marketplace", "add", `${await serveGit(box)}/guardian.git#plugin`);
  await plugin("install", ID);
  await release("8.0.1");
  await plugin("marketplace", "update", "context-guardian");
  await plugin("update", ID);
  expect(JSON.parse(await plugin("list", "--json"))).toContainEqual(
    expect.objectContaining({ id: ID, version: "8.0.1" }),
  );

  const options = { plugin: null, args: ["--output-format=stream-json", "--verbose"] };
  const first = await claude(box, "Add a discount.", options);
  expect(first.status).toBe(0);
  const requests = model.requests.filter(({ kind }) => kind === "main");
  expect(requests.slice(0, 3).map(heard)).toEqual(["-", "due", "saved"]);
  expect(requests.at(-1).text).toMatch(/This is a record.*Add a discount\..*Handoff A/s);
  expect(loggedErrors(box)).toBe("");

  // The user is told once how to add the statusline, by a path that outlasts an update.
  const { output } = JSON.parse(first.stdout.split("\n").find((row) => row.includes("statusLine")));
  const { command } = JSON.parse(/"statusLine": (.*)/.exec(JSON.parse(output).systemMessage)[1]);
  expect(command).not.toContain("8.0.1");
  const stdin = JSON.stringify({ session_id: "s", cwd: box.project, model: { id: "claude-sonnet-4-6" } });
  expect(await start(box, "sh", ["-c", command], { stdin })).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/\w/),
  });
  expect((await claude(box, "Go on.", options)).stdout).not.toContain("statusLine");
});
