import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, writeFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { pathWith } from "./fetch.ts";
import { NODE } from "./versions.ts";

/** A throw-away home and git project, with an environment that inherits nothing but PATH. */
export interface Sandbox {
  root: string;
  home: string;
  project: string;
  /** Where the guardian keeps its state under this home. */
  state: string;
  env: Record<string, string>;
  /** Writes a file, relative to the project unless absolute, and returns its absolute path. */
  write(path: string, content: string | object): string;
  /** Registers something to stop before the folder is removed. */
  defer(stop: () => unknown): void;
  dispose(): Promise<void>;
}

export function createSandbox(): Sandbox {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "cg-")));
  // The space is deliberate: it makes every test check that paths are quoted.
  const home = join(root, "my home");
  const project = join(root, "shop");
  // Hooks fall back on the temporary folder, so each sandbox has its own.
  const temporary = join(root, "tmp");
  mkdirSync(temporary);
  const env = { PATH: pathWith(NODE), HOME: home, TMPDIR: temporary, LANG: "C.UTF-8" };
  const deferred: Array<() => unknown> = [];

  const write: Sandbox["write"] = (path, content) => {
    const file = path.startsWith(root) ? path : join(project, path);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, typeof content === "string" ? content : JSON.stringify(content, null, 2));
    return file;
  };
  const git = (...args: string[]) => execFileSync("git", args, { cwd: project, env, stdio: "ignore" });

  write(join(home, ".gitconfig"), "[user]\nname = test\nemail = test@example.com\n");
  write("README.md", "# shop\n");
  git("init", "--initial-branch=main");
  git("add", ".");
  git("commit", "--message=Start");

  return {
    root,
    home,
    project,
    state: join(home, ".local", "state", "context-guardian"),
    env,
    write,
    defer: (stop) => void deferred.push(stop),
    async dispose() {
      for (const stop of deferred.reverse()) await stop();
      // A hook may outlive its host for a moment, and go on writing.
      await rm(root, { recursive: true, force: true, maxRetries: 10 });
    },
  };
}
