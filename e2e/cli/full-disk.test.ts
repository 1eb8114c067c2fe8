import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { play, work } from "../rig/agent.ts";
import { claude, connectModel } from "../rig/claude.ts";
import { withClaudeOnPath } from "../rig/installed.ts";
import { CLI, start } from "../rig/process.ts";

/** Linux can give a process a small disk that no other process sees. */
const CAN_MOUNT = spawnSync("unshare", ["-rm", "mount", "-t", "tmpfs", "disk", "/mnt"]).status === 0;

const ON_SMALL_DISK = `
  cp -a "$HOME" "$TMPDIR/home" && mount -t tmpfs -o size=16m disk "$HOME" && cp -a "$TMPDIR/home/." "$HOME" || exit
  rm -r "$TMPDIR/home"
  eval "$SPOIL" 2>/dev/null
  exec node "$@"`;

test.runIf(CAN_MOUNT).each([
  ["full", 'cat /dev/zero >"$HOME/filler"'],
  ["read-only", 'mount -o remount,ro "$HOME"'],
])("on a disk that is %s, a command that must write says so, and names the folder", async (fault, SPOIL) => {
  const box = withClaudeOnPath();
  await connectModel(box, play([work(30_000)]));
  await claude(box, "Add a discount.");
  const flow = box.write(join(box.home, "flow/ORCHESTRATION.yaml"), "resumption:\n  next_step: Ship it\n");

  for (const [folder, ...args] of [
    [box.state, "pin", "Never push to main"],
    [box.state, "mute"],
    [box.state, "handoff"],
    [join(box.home, "flow"), "checkpoint", "--workflow", flow],
    [join(box.home, ".claude"), "install", "--yes"],
  ]) {
    const options = { env: { SPOIL }, cwd: args.includes(flow) ? folder : box.project };
    const { status, stderr } = await start(
      box,
      "unshare",
      ["-rm", "sh", "-c", ON_SMALL_DISK, "sh", CLI, ...args],
      options,
    );
    expect(stderr, args[0]).toContain(`Cannot write to ${folder}`);
    expect(stderr, args[0]).toContain(`its disk is ${fault}.`);
    expect(status, args[0]).toBe(1);
  }
});

test.runIf(process.platform === "linux")("output that a full disk refuses is a failure", async () => {
  const outcome = await start(withClaudeOnPath(), "sh", ["-c", `node "${CLI}" sessions >/dev/full`]);
  expect(outcome).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("disk that it goes to is full"),
  });
});
