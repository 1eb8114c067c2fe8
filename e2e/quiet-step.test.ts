import { chmodSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { expect, test } from "vitest";
import { install } from "./other-hosts/journey.ts";
import { bash, heard, play } from "./rig/agent.ts";
import { claude, connectModel } from "./rig/claude.ts";
import { codex, connectCodex } from "./rig/codex.ts";
import { loggedErrors, sandbox } from "./rig/fixture.ts";
import { connectGemini, gemini } from "./rig/gemini.ts";
import { cli, PLUGIN, start } from "./rig/process.ts";
import { optionsFor } from "./rig/set-ups.ts";

const HOSTS = {
  "claude-code": [167_000, connectModel, (box) => claude(box, "Work.", optionsFor(box, "managed settings"))],
  codex: [244_800, connectCodex, (box) => install(box, "codex").then(() => codex(box, "Work."))],
  gemini: [524_288, connectGemini, (box) => install(box, "gemini").then(() => gemini(box, "Work."))],
};

test.skipIf(process.platform === "win32").each(Object.keys(HOSTS))(
  "on %s most quiet steps start no Node, status follows them, and the heads-up is on time",
  async (name) => {
    const [limit, connect, run] = HOSTS[name];
    const box = sandbox();
    const log = box.write(join(box.root, "starts"), "");
    const counting = `#!/bin/sh\necho "$2" >>'${log}'\nexec '${process.execPath}' "$@"\n`;
    chmodSync(box.write(join(box.root, "counting/node"), counting), 0o755);
    box.env.PATH = join(box.root, "counting") + delimiter + box.env.PATH;
    const starts = () => readFileSync(log, "utf8").match(/^hook$/gm).length;

    // Gemini CLI stops an agent that repeats one command.
    const work = (percent) => ({
      tokens: Math.round((limit * percent) / 100),
      tools: [bash(`echo ${percent}`)],
    });
    const seen = {};
    const { requests } = await connect(
      box,
      play([
        work(15),
        () => {
          seen.before = starts();
          return work(20);
        },
        ...[25, 30, 35, 40, 45, 50, 55, 60, 65].map((percent) => work(percent)),
        async () => {
          seen.after = starts();
          seen.status = JSON.parse((await cli(box, ["status", "--json"])).stdout);
          return work(76);
        },
      ]),
    );
    await run(box);

    expect(requests.map(heard)).toEqual([...Array(12).fill("-"), "headsUp"]);
    // Under load a host may write its transcript too late for a step or two.
    expect(seen.after - seen.before).toBeLessThanOrEqual(3);
    expect(seen.status.percent).toBeCloseTo(65, 0);
    expect(loggedErrors(box)).toBe("");
  },
);

test.skipIf(process.platform === "win32")("Node gets the payload where bash can write no file", async () => {
  const box = sandbox();
  const stdin = JSON.stringify({
    session_id: "s",
    hook_event_name: "UserPromptSubmit",
    cwd: box.project,
    prompt: `é $(a) ${"x".repeat(100_000)}`,
  });
  // As on a full disk under macOS, whose bash is older than 5.1 and keeps every here-document in a file.
  const command = `trap '' XFSZ; ulimit -f 0; BASH_COMPAT=50 exec bash --posix "$0" hook`;
  const outcome = await start(box, "bash", ["-c", command, join(PLUGIN, "dist/check.sh")], { stdin });
  expect(outcome).toMatchObject({
    status: 0,
    stderr: "",
    stdout: expect.stringContaining("cannot be written"),
  });
});
