import { expect, test } from "vitest";
import { findGitBash } from "./git-bash.ts";

test.each([
  [{ CLAUDE_CODE_GIT_BASH_PATH: "D:\\bash.exe" }, ["D:\\bash.exe"], "D:\\bash.exe"],
  [{}, ["C:\\Program Files\\Git\\bin\\bash.exe"], "C:\\Program Files\\Git\\bin\\bash.exe"],
  [
    { PATH: "C:\\x;D:\\Git\\cmd" },
    ["D:\\Git\\cmd\\git.exe", "D:\\Git\\bin\\bash.exe"],
    "D:\\Git\\bin\\bash.exe",
  ],
  [{ PATH: "C:\\Windows\\System32" }, ["C:\\Windows\\System32\\bash.exe"], undefined],
])("with %j and the files %j, Git Bash is %s", (env, files, expected) => {
  expect(findGitBash(env, (path) => files.includes(path))).toBe(expected);
});
