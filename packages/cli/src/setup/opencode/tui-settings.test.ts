import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fs from "fs-extra";
import { parse } from "jsonc-parser";
import { expect, onTestFinished, test, vi } from "vitest";
import { addToTui, removeFromTui } from "./tui-settings.ts";

function settings(text) {
  const root = mkdtempSync(join(tmpdir(), "cg-"));
  vi.stubEnv("XDG_CONFIG_HOME", root);
  onTestFinished(() => {
    vi.unstubAllEnvs();
    fs.removeSync(root);
  });
  const path = join(root, "opencode/tui.json");
  fs.outputFileSync(path, text);
  const take = (steps) => Promise.all(steps.map(({ run }) => run()));
  const read = () => fs.readFileSync(path, "utf8");
  const plugins = () => {
    const errors = [];
    const { plugin } = parse(read(), errors, { allowTrailingComma: true });
    expect(errors).toEqual([]);
    return plugin;
  };
  return { path, take, read, plugins };
}

test.each([
  "",
  "{}",
  "{ /* Nothing yet. */ }",
  '// Mine.\n{\n  "theme": "nord" // Dark.\n}\n',
  '{"plugin":[]}',
  '{\r\n  "plugin": [\r\n    // A clock.\r\n    ["./clock.js", { "zone": "UTC" }],\r\n  ],\r\n}',
])("%j is added to, and comes back byte for byte", async (text) => {
  const { take, read, plugins } = settings(text);
  await take(addToTui());
  expect(plugins()[0]).toMatch(/opencode-tui\.js$/);
  await take(removeFromTui());
  expect(read()).toBe(text);
});

test.each([
  ['[OURS, /* mine */ "a"]', '[ /* mine */ "a"]'],
  ['["a" /* mine */, OURS]', '["a" /* mine */ ]'],
  ['["a", OURS, "b"]', '["a",  "b"]'],
  ["[OURS,]", "[]"],
])("changes made since are kept: %s", async (changed, left) => {
  const { path, take, read, plugins } = settings("{}");
  await take(addToTui());
  fs.writeFileSync(path, `{ "plugin": ${changed.replace("OURS", JSON.stringify(plugins()[0]))} }`);
  await take(removeFromTui());
  expect(read()).toBe(`{ "plugin": ${left} }`);
});

test.each([
  ['{ "plugin": "a" }', /"plugin" must be a list/],
  ['{\n"plugin": [', /tui\.json:2: not valid JSON/],
])("%j is refused before anything changes", (text, cause) => {
  settings(text);
  expect(addToTui).toThrow(cause);
});
