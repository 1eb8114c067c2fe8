import { describe, expect, test } from "vitest";
import { stateDir } from "../state/folder.ts";
import { samePath } from "../state/handoff/paths.ts";
import { isInside, userConfigFile } from "./project.ts";

test.each([
  [{}, "/Users/a b/.local/state/context-guardian"],
  [{ XDG_STATE_HOME: "/var/state" }, "/var/state/context-guardian"],
  [{ XDG_STATE_HOME: "relative" }, "/Users/a b/.local/state/context-guardian"],
  [{ XDG_STATE_HOME: "/var/state", CONTEXT_GUARDIAN_HOME: "~/guardian" }, "/Users/a b/guardian"],
])("with %j, state is kept in %s", (env, folder) =>
  expect(stateDir({ env, home: "/Users/a b" })).toBe(folder),
);

test("elsewhere than on Windows, a backslash is a letter", () => {
  expect(stateDir({ env: {}, home: "/home/CORP\\ann" })).toBe(
    "/home/CORP\\ann/.local/state/context-guardian",
  );
  expect(isInside("/srv/shop", "/srv/shop\\secrets")).toBe(false);
});

describe("on Windows", () => {
  test("paths are built with forward slashes, which every shell there leaves alone", () => {
    expect(userConfigFile({ env: {}, home: "C:\\Users\\a b" })).toBe(
      "C:/Users/a b/.config/context-guardian/config.json",
    );
    expect(stateDir({ env: { CONTEXT_GUARDIAN_HOME: "d:\\state" }, home: "C:/Users/a" })).toBe("D:/state");
  });

  test("neither slashes nor letter case make a file another file, as they do elsewhere", () => {
    expect(samePath("c:\\Users\\A\\handoff-1.md", "C:/users/a/handoff-1.md")).toBe(true);
    expect(samePath("/home/A/handoff-1.md", "/home/a/handoff-1.md")).toBe(false);
  });

  test.each([
    ["C:\\shop\\src\\a.ts", true],
    ["C:\\shop\\..\\a.ts", false],
    ["C:\\shopping\\a.ts", false],
    ["D:\\shop\\a.ts", false],
  ])("%s is inside C:\\shop: %s", (path, inside) => expect(isInside("C:\\shop", path)).toBe(inside));
});
