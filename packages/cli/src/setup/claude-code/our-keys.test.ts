import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { statuslineIn, withOurKeys, withoutOurKeys } from "./our-keys.ts";

const DIR = "/my home/context-guardian/plugin";
const OURS = `node "${DIR}/dist/context-guardian.cjs" statusline`;
const withLine = (command) => JSON.stringify({ statusLine: { type: "command", command, padding: 2 } });

test("carries the user's own command, once, however often it is installed", () => {
  const own = `jq -r '"\\(.cwd) → $HOME"' | cat`;
  const twice = withOurKeys(withOurKeys(withLine(own), "/old/context-guardian/plugin"), DIR);
  expect(JSON.parse(twice).statusLine).toEqual({
    type: "command",
    command: `${OURS} --beside-base64url ${Buffer.from(own).toString("base64url")}`,
    padding: 2,
  });
  expect(withoutOurKeys(twice, undefined)).toBe(withLine(own));
});

test.each([
  `${OURS} --segments context`,
  "npx context-guardian statusline | my-filter",
  'node "/checkout/dist/context-guardian.cjs" statusline',
])("keeps the user's own way of calling us: %s", (command) =>
  expect(statuslineIn(withOurKeys(withLine(command), DIR))).toBe(command),
);

test("leaves a statusline that the user set after the install", () => {
  expect(withoutOurKeys(withLine("newer.sh"), undefined)).toBe(withLine("newer.sh"));
});

test("keeps an empty section that was the user's, and another plugin in one that was not", () => {
  const original = '{"extraKnownMarketplaces":{}}';
  const installed = withOurKeys(original, DIR);
  const changed = JSON.parse(installed);
  changed.enabledPlugins["other@market"] = true;
  expect(JSON.parse(withoutOurKeys(JSON.stringify(changed), { version: 1, original, installed }))).toEqual({
    extraKnownMarketplaces: {},
    enabledPlugins: { "other@market": true },
  });
});

test("a shell reads the plugin's path as it is", () => {
  const dir = '/o\'b "q" \\n $HOME `id`/context-guardian/plugin';
  const installed = withOurKeys(null, dir);
  const script = `node() { printf %s "$1"; }; ${statuslineIn(installed)}`;
  expect(execFileSync("sh", ["-c", script], { encoding: "utf8" })).toBe(`${dir}/dist/context-guardian.cjs`);
  expect(withoutOurKeys(installed, undefined)).toBe("{}\n");
});
