// Machines that differ from the one that runs the tests. A stand-in for `node` makes the difference.
import { chmodSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { expect, test } from "vitest";
import { bash, handoff, heard, play, work } from "../rig/agent.ts";
import { codex, connectCodex } from "../rig/codex.ts";
import { loggedErrors, sandbox } from "../rig/fixture.ts";
import { connectGemini } from "../rig/gemini.ts";
import { cli, start } from "../rig/process.ts";
import { NODE } from "../rig/versions.ts";
import { install, TASK } from "./journey.ts";

/** Puts first on PATH a `node` that stays as the real one's parent, as Volta's does. */
function addShim(box, flags = "") {
  const shim = box.write(join(box.root, "shims/node"), `#!/bin/sh\n"${NODE}" ${flags} "$@"\nexit $?\n`);
  chmodSync(shim, 0o755);
  box.env.PATH = dirname(shim) + delimiter + box.env.PATH;
}

/** A script that asks `sessions` for the session's state before each move. */
function watching(box, states, moves) {
  const script = play(moves);
  return async (request) => {
    states.add(JSON.parse((await cli(box, ["sessions", "--json"])).stdout)[0]?.state);
    return script(request);
  };
}

test("behind a shim for Node, a Codex session is seen to be running", async () => {
  const [box, states] = [sandbox(), new Set()];
  await connectCodex(box, watching(box, states, [work(215_000)]));
  await install(box, "codex");
  addShim(box);
  await codex(box, TASK);
  expect([...states]).toEqual(["running"]);
});

test("behind a shim and without /proc, headless Gemini CLI is running, recalls, and is asked once", async () => {
  const [box, states] = [sandbox(), new Set()];
  const moves = [
    { tokens: 450_000, tools: [bash("printf 'the quota is %s' 42")] },
    { tokens: 451_000, tools: [{ name: "mcp_context-guardian_recall", input: { query: "quota" } }] },
    { ...work(452_000), text: handoff("REPLIED") },
  ];
  const settings = { tools: { allowed: ["run_shell_command"] } };
  const model = await connectGemini(box, watching(box, states, moves), settings);
  await install(box, "gemini");
  const hideProc = `const fs = require("fs"), read = fs.readFileSync;
    fs.readFileSync = (path, ...rest) => read(typeof path === "string" ? path.replace(/^.proc/, "/none") : path, ...rest);`;
  addShim(box, `--require "${box.write(join(box.root, "no-proc.cjs"), hideProc)}"`);
  await start(box, "gemini", ["--model", "gemini-2.5-pro", "--prompt", TASK]);

  expect([...states]).toEqual(["running"]);
  expect(model.requests.map(heard).join(" ").replace("other", "-")).toBe("- due - saved");
  expect(model.requests[1].latest).toContain("save it in your reply");
  expect(model.requests[2].latest).toContain("the quota is 42");
  expect(loggedErrors(box)).toBe("");
});
