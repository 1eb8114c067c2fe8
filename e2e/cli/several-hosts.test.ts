import fs from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { expect, test } from "vitest";
import { play } from "../rig/agent.ts";
import { CLAUDE } from "../rig/claude.ts";
import { connectCodex, trustHooks } from "../rig/codex.ts";
import { sandbox } from "../rig/fixture.ts";
import { succeeds } from "../rig/installed.ts";
import { CLI, cli, start } from "../rig/process.ts";
import { HAS_TMUX, openTerminal } from "../rig/terminal.ts";
import { modulesWith, NODE } from "../rig/versions.ts";

/** A user whose PATH has their own bin folder, the system's programs, and only these real hosts. */
async function userWith(...hosts) {
  const box = sandbox();
  await connectCodex(box, play([]));
  const programs = {
    node: NODE,
    claude: CLAUDE,
    codex: join(modulesWith("@openai/codex"), "@openai/codex/bin/codex.js"),
  };
  const [bin, own] = [join(box.root, "bin"), join(box.home, ".local/bin")];
  fs.mkdirSync(bin);
  for (const name of ["node", ...hosts]) fs.symlinkSync(programs[name], join(bin, name));
  box.env.PATH = [own, bin, "/usr/bin", "/bin"].join(delimiter);
  box.env.CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC = "1";
  return { ...box, bin, command: join(own, "context-guardian") };
}

const typed = (box, line) => start(box, "sh", ["-c", line]);

test("the command is on PATH after the first install, and stays until the last uninstall", async () => {
  const box = await userWith("claude", "codex");
  const { stdout } = await succeeds(box, "install", "--yes");
  expect(stdout).toContain(`- write the command ${box.command}`);
  expect(stdout).toMatch(/\n {2}context-guardian doctor\n$/);
  expect(fs.existsSync(join(box.home, ".codex/context-guardian"))).toBe(false);

  expect((await typed(box, "context-guardian install --host codex --yes")).status).toBe(0);
  expect((await typed(box, "context-guardian doctor")).stdout).toMatch(
    /No check failed.\nCodex is set up.*context-guardian doctor --host codex\n$/,
  );
  expect((await typed(box, "context-guardian uninstall --yes")).stdout).toContain(
    "still installed in Codex,",
  );

  fs.rmSync(join(box.bin, "claude"));
  expect((await typed(box, "context-guardian doctor")).stdout).toMatch(/ok +Codex /);
  expect((await typed(box, "context-guardian uninstall --host codex --purge --yes")).status).toBe(0);
  const left = fs.readdirSync(join(box.home, ".local"), { recursive: true });
  expect(left.filter((file) => file.includes("context-guardian"))).toEqual([]);
});

test("the command stays for a profile that this shell does not name", async () => {
  const box = await userWith("codex");
  const work = join(box.root, "work");
  fs.mkdirSync(work);
  await cli(box, ["install", "--host", "codex", "--yes"], { env: { CODEX_HOME: work } });
  await succeeds(box, "install", "--host", "codex", "--yes");
  const { stdout } = await succeeds(box, "uninstall", "--host", "codex", "--yes");
  expect(stdout).toContain(`still installed in ${work}`);
  expect((await typed(box, "context-guardian --version")).status).toBe(0);
});

test("uninstall takes Codex's trust in our hooks away, and leaves that in the user's own", async () => {
  const box = await userWith("codex");
  const config = join(box.home, ".codex/config.toml");
  const hooks = { Stop: [{ hooks: [{ type: "command", command: "true" }] }] };
  box.write(join(box.home, ".codex/hooks.json"), { hooks });
  await trustHooks(box);
  const before = fs.readFileSync(config, "utf8");
  expect(before).toContain("trusted_hash");

  await succeeds(box, "install", "--host", "codex", "--yes");
  await trustHooks(box);
  await succeeds(box, "uninstall", "--host", "codex", "--yes");
  expect(fs.readFileSync(config, "utf8")).toBe(before);
});

test("a command of that name that install did not write is neither replaced nor deleted", async () => {
  const box = await userWith("codex");
  box.write(box.command, "#!/bin/sh\necho mine\n");
  await succeeds(box, "install", "--host", "codex", "--yes");
  await succeeds(box, "uninstall", "--host", "codex", "--yes");
  expect(fs.readFileSync(box.command, "utf8")).toBe("#!/bin/sh\necho mine\n");
});

test.runIf(HAS_TMUX)(
  "a bare install in a terminal offers each host, and names one that is too old",
  async () => {
    const box = await userWith("claude", "codex");
    fs.writeFileSync(join(box.bin, "gemini"), "#!/bin/sh\necho 0.1.0\n", { mode: 0o755 });
    const terminal = openTerminal(box, ["sh", "-c", `node "${CLI}" install; echo "status $?"; read end`]);
    await terminal.waitFor("Install it in Claude Code?");
    expect(terminal.screen()).toContain("Found Claude Code, Codex and Gemini CLI.");
    terminal.press("Enter");
    await terminal.waitFor("Install it in Codex?");
    await terminal.submit("yes");
    await terminal.waitFor("status 1");
    expect(terminal.screen()).toMatch(
      /Gemini CLI was not set up.*too old.*context-guardian doctor --host codex/s,
    );
    const isSetUp = (folder) => fs.existsSync(join(box.home, folder, "context-guardian/plugin"));
    expect([".claude", ".codex"].map(isSetUp)).toEqual([false, true]);
    expect(fs.readdirSync(dirname(box.command))).toEqual(["context-guardian"]);
  },
);
