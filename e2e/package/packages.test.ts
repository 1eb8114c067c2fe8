import { execFileSync, spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { sandbox } from "../rig/fixture.ts";
import { PLUGIN, ROOT } from "../rig/process.ts";
import { pack } from "./tarball.ts";

const CARRIED = {
  cli: ["dist/config.schema.json", "dist/plugin/dist/THIRD-PARTY-NOTICES.txt", "dist/plugin/LICENSE"],
  skill: ["dist/config.schema.json", "dist/THIRD-PARTY-NOTICES.txt"],
};

function passes(...command: string[]) {
  const { status, stdout, stderr } = spawnSync("npx", ["--no", "--", ...command], {
    cwd: ROOT,
    encoding: "utf8",
  });
  expect(status, stdout + stderr).toBe(0);
}

test.each(readdirSync(join(ROOT, "packages")))(
  "packages/%s is whole, and passes publint and attw",
  (folder) => {
    const tarball = pack(folder, sandbox().root);
    const files = execFileSync("tar", ["-tzf", tarball], { encoding: "utf8" }).split("\n");
    for (const file of ["LICENSE", "README.md", ...(CARRIED[folder] ?? [])])
      expect(files).toContain(`package/${file}`);
    expect(files.filter((file) => /\.test\.ts$|fixtures/.test(file))).toEqual([]);

    passes("publint", "run", "--strict", tarball);
    passes("attw", "--profile", "esm-only", tarball);
  },
);

test("the hosts' manifests have the packages' version", () => {
  passes("node", "scripts/sync-versions.mjs", "--check");
});

test("the notices hold the licences of bundled packages, indirect ones too", () => {
  const notices = readFileSync(join(PLUGIN, "dist/THIRD-PARTY-NOTICES.txt"), "utf8");
  for (const name of ["xstate", "zod", "commander", "universalify", "@secretlint/core"])
    expect(notices.split(/^-{80}\n\n/m).find((notice) => notice.startsWith(`${name} `))).toContain(
      "Copyright",
    );
});

test("the config's schema offers each choice, and describes every key", () => {
  const { properties } = JSON.parse(readFileSync(join(PLUGIN, "dist/config.schema.json"), "utf8"));
  expect(properties.afterHandoff.enum).toEqual(["continue", "stop", "rotate"]);
  expect(properties.statusline.properties.segments.items.enum).toContain("context");
  expect(properties.thresholds.properties.windDown).toMatchObject({
    minimum: 1,
    pattern: expect.any(String),
  });
  expect(Object.keys(properties).filter((key) => !properties[key].description)).toEqual(["$schema"]);
});
