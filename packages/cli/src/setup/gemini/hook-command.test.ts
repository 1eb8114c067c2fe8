import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { commandForMachine } from "./hook-command.ts";

test("on Windows, every command of the manifest becomes a plain PowerShell call of Node", () => {
  const manifest = new URL("../../../../skill/gemini/hooks/hooks.json", import.meta.url);
  const groups = Object.values(JSON.parse(readFileSync(manifest, "utf8")).hooks).flat();
  const commands = groups.flatMap(({ hooks }) =>
    hooks.map(({ command }) => commandForMachine(command, "C:\\O'Neil $x", "win32")),
  );
  expect(new Set(commands)).toEqual(
    new Set(["node 'C:\\O''Neil $x/plugin/dist/context-guardian.cjs' hook --host gemini --manifest"]),
  );
});
