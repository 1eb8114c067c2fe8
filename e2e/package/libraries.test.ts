// The libraries as their users get them: packed, and installed with npm outside the checkout.
import { spawnSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { basename, join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { testExamples } from "../rig/examples.ts";
import { fetchNode, pathWith } from "../rig/fetch.ts";
import { ROOT } from "../rig/process.ts";
import { createSandbox } from "../rig/sandbox.ts";
import { END, FRAMEWORKS, specOf, testedVersion } from "../rig/versions.ts";
import { pack } from "./tarball.ts";

const box = createSandbox();
afterAll(box.dispose);
const [core, hooks] = ["core", "hooks"].map((name) => pack(name, box.root));

function passes(command: string, args: string[], options: object): void {
  const { status, stdout, stderr } = spawnSync(command, args, { encoding: "utf8", ...options });
  expect(status, stdout + stderr).toBe(0);
}

/** npm refuses a framework whose version is outside our peer range. */
function install(folder: string, specs: string[], node = process.execPath): void {
  box.write(join(folder, "package.json"), { type: "module" });
  const flags = ["--ignore-scripts", "--prefer-offline", "--no-audit", "--no-fund"];
  passes("npm", ["install", ...flags, ...specs], {
    cwd: folder,
    env: { ...process.env, PATH: pathWith(node) },
  });
}

describe("with no framework", () => {
  const modules = join(box.project, "node_modules");
  const installed = () =>
    Object.keys(JSON.parse(readFileSync(join(modules, ".package-lock.json"), "utf8")).packages);

  test("core brings no YAML, and hooks brings no framework", () => {
    install(box.project, [core]);
    expect(installed().filter((path) => /yaml|workflow/.test(path))).toEqual([]);
    expect(installed()).toContain("node_modules/xstate");
    install(box.project, [core, hooks]);
    expect(FRAMEWORKS.flat().filter((name) => existsSync(join(modules, name)))).toEqual([]);
  });

  test.each([
    ["ai-sdk", []],
    ["langchain", []],
    ["redis", []],
    ["file", []],
    ["agent-sdk", ["claude-code"]],
  ])("the bundle of %s holds the code of these hosts: %j", (entry, hosts) => {
    const files = new Set([`${entry}.js`]);
    const found = new Set();
    for (const file of files) {
      const code = readFileSync(join(modules, "@context-guardian/hooks/dist", file), "utf8");
      for (const [, chunk] of code.matchAll(/"\.\/([\w-]+\.js)"/g)) files.add(chunk);
      // The bundler puts each source file's path in a comment.
      for (const [, host] of code.matchAll(/^\/\/ src\/hosts\/([^/\n]+)/gm)) found.add(host);
    }
    expect([...found]).toEqual(hosts);
  });
});

describe.each(END ? [END] : ["oldest", "newest"])("on the %s Node and frameworks", (end) => {
  const examples = join(box.root, end, "examples");
  const node = fetchNode(testedVersion("node", end));

  beforeAll(() => {
    mkdirSync(join(box.root, end));
    cpSync(join(ROOT, "examples"), examples, {
      recursive: true,
      filter: (path) => !/^node_modules$|\.test\.ts$/.test(basename(path)),
    });
    // The examples take their scripted Messages API and their Redis server from the rig.
    symlinkSync(join(ROOT, "e2e"), join(box.root, end, "e2e"), "junction");
    const { bullmq, zod } = JSON.parse(readFileSync(join(examples, "package.json"), "utf8")).dependencies;
    const frameworks = FRAMEWORKS.flat().map((name) => specOf(name, end));
    install(examples, [core, hooks, ...frameworks, `bullmq@${bullmq}`, `zod@${zod}`], node);
  }, 600_000);

  testExamples(examples, node);

  test("the examples compile against the published types", () => {
    box.write(join(examples, "tsconfig.json"), {
      extends: join(ROOT, "tsconfig.json"),
      compilerOptions: { customConditions: [], typeRoots: [join(ROOT, "node_modules/@types")] },
      include: ["*/index.ts", "fleet"],
    });
    passes("npx", ["--no", "--", "tsc", "--project", examples], { cwd: ROOT });
  });
});
