import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { play } from "../rig/agent.ts";
import { sandbox } from "../rig/fixture.ts";
import { connectOpencode } from "../rig/opencode.ts";
import { connectPi } from "../rig/pi.ts";
import { cli } from "../rig/process.ts";
import { install } from "./journey.ts";

function filesIn(folder) {
  const entries = readdirSync(folder, { recursive: true, withFileTypes: true });
  const paths = entries.map((entry) => [join(entry.parentPath ?? entry.path, entry.name), entry.isFile()]);
  return Object.fromEntries(paths.map(([path, isFile]) => [path, isFile && readFileSync(path, "utf8")]));
}

const LIVED_IN = [
  {
    name: "opencode",
    connect: connectOpencode,
    folder: ".config/opencode",
    files: {
      "tui.json": '\uFEFF{\r\n\t// Mine.\r\n\t"theme": "nord",\r\n\t"plugin": ["./clock.js",],\r\n}\r\n',
      "plugins/mine.js": 'export default { id: "mine", server: async () => ({}) };\n',
      // opencode writes this at its first start.
      ".gitignore": "node_modules\n",
    },
    switchOff: (box) => Object.assign(box.env, { OPENCODE_PURE: "1" }),
  },
  {
    name: "pi",
    connect: connectPi,
    folder: ".pi/agent",
    files: { "extensions/mine.js": "export default () => {};\n", "auth.json": "{}" },
    switchOff: (box) =>
      box.write(join(box.home, ".pi/agent/settings.json"), {
        extensions: ["-extensions/context-guardian.js"],
      }),
  },
];

test.each(LIVED_IN)(
  "$name: uninstall leaves lived-in settings as they were, and doctor follows",
  async (host) => {
    const box = sandbox();
    await host.connect(box, play([]));
    const folder = join(box.home, host.folder);
    for (const [path, text] of Object.entries(host.files)) box.write(join(folder, path), text);
    const before = filesIn(folder);
    const run = (...args) => cli(box, [...args, "--host", host.name]);

    await install(box, host.name);
    await install(box, host.name);
    expect((await run("uninstall", "--yes")).status).toBe(0);
    expect(filesIn(folder)).toEqual(before);
    expect(await run("doctor")).toMatchObject({
      status: 1,
      stdout: expect.stringMatching(/FAIL +Plugin +not installed/),
    });

    await install(box, host.name);
    expect(await run("doctor")).toMatchObject({
      status: 0,
      stdout: expect.stringMatching(/ok +Plugin load/),
    });
    host.switchOff(box);
    expect(await run("doctor")).toMatchObject({
      status: 1,
      stdout: expect.stringMatching(/FAIL +Plugin load/),
    });
  },
);
