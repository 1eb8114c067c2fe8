// Commits the built plugin to the branch `plugin`, from which Claude Code's `/plugin` commands install it.
// Those commands clone a repository and run no build, and main holds no build output.
import { execFileSync } from "node:child_process";
import { cpSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const BRANCH = "plugin";
const [remote = "origin"] = process.argv.slice(2);
const { version, files } = JSON.parse(readFileSync("packages/skill/package.json", "utf8"));

const scratch = mkdtempSync(join(tmpdir(), "plugin-branch-"));
// An index and a work tree of its own leave the checkout as it is.
const env = { ...process.env, GIT_INDEX_FILE: join(scratch, "index"), GIT_WORK_TREE: join(scratch, "tree") };
const git = (...args) => execFileSync("git", args, { env, encoding: "utf8" }).trim();

try {
  for (const path of [...files, "README.md"]) {
    cpSync(join("packages/skill", path), join(env.GIT_WORK_TREE, path), { recursive: true });
  }
  git("add", "--all", "--force");
  // Each release follows the last, so that the clones which users already have can pull it.
  const isFirst = !git("ls-remote", remote, `refs/heads/${BRANCH}`);
  if (!isFirst) git("fetch", remote, `refs/heads/${BRANCH}`);
  const parent = isFirst ? [] : ["-p", "FETCH_HEAD"];
  const message = `Release ${version}\n\nBuilt from ${git("rev-parse", "HEAD")}.`;
  const commit = git("commit-tree", git("write-tree"), ...parent, "-m", message);
  git("push", remote, `${commit}:refs/heads/${BRANCH}`);
} finally {
  rmSync(scratch, { recursive: true });
}
