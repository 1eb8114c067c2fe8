import { execFileSync } from "node:child_process";
import { chmodSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { machine } from "../../hosts/claude-code/fixtures/session.ts";
import { resultOfProgram } from "./programs.ts";

const onPosix = test.skipIf(process.platform === "win32");

test("a program that is missing is a failure with a cause", async () => {
  expect(await resultOfProgram("no-such-program", [], { timeout: 20_000 })).toEqual({
    succeeded: false,
    stdout: "",
    stderr: expect.stringContaining("ENOENT"),
  });
});

onPosix("the deadline holds even if a child of the program keeps its output open", async () => {
  // The loop ends when its output is closed.
  const script = "while echo waiting; do sleep 0.1; done & wait";
  expect((await resultOfProgram("/bin/sh", ["-c", script], { timeout: 200 })).succeeded).toBe(false);
});

// Node is told that it runs on Windows, and a script stands in for cmd.exe. The quoting is not put to a real one.
onPosix("on Windows, opencode's database is read through npm's opencode.cmd", () => {
  const { root, write } = machine();
  write(join(root, "bin/opencode.cmd"), "@echo off\r\n");
  const session = JSON.stringify([{ kind: "session", id: "ses_1", data: "{}" }]);
  const cmd = write(
    join(root, "cmd"),
    `#!/bin/sh\ncase $* in *opencode.cmd*db*ses_1*) echo '${session}'; esac`,
  );
  chmodSync(cmd, 0o755);
  const script = `
    Object.defineProperty(process, "platform", { value: "win32" });
    const { historyInDatabase } = await import(process.argv[1]);
    console.log((await historyInDatabase("ses_1", process.env))?.session.id);`;
  const database = new URL("../../hosts/opencode/database.ts", import.meta.url).href;
  const args = ["--import=tsx", "--conditions=source", "--input-type=module", "-e", script, database];
  const env = { PATH: join(root, "bin"), PATHEXT: ".exe;.cmd", comspec: cmd, TMPDIR: root };
  expect(execFileSync(process.execPath, args, { env, encoding: "utf8" })).toBe("ses_1\n");
});
