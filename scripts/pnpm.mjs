// Runs pnpm on a machine that has only Node, installing the dependencies first if they are missing or stale.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath, pathToFileURL } from "node:url";

const root = fileURLToPath(new URL("..", import.meta.url));
const read = (path) => (existsSync(root + path) ? readFileSync(root + path, "utf8") : undefined);
const STAMP = "node_modules/.installed-lock.yaml";

export function pnpm(...args) {
  const { packageManager } = JSON.parse(read("package.json"));
  // npm's settings for the command that started us are not meant for pnpm. A git install sets `force`, which
  // would make it fetch the binaries of every platform.
  const isOwn = ([name]) =>
    !/^npm_config_(global|force|prefix|location|package|call|omit|include)$/i.test(name);
  const env = {
    ...Object.fromEntries(Object.entries(process.env).filter(isOwn)),
    CONTEXT_GUARDIAN_BUILDING: "1",
  };
  const options = { cwd: root, env, stdio: "inherit", shell: process.platform === "win32" };
  const { status } = spawnSync("npx", ["--yes", packageManager, ...args], options);
  if (status !== 0) process.exit(status ?? 1);
}

if (import.meta.url === pathToFileURL(process.argv[1]).href) {
  if (read(STAMP) !== read("pnpm-lock.yaml")) {
    pnpm("install", "--frozen-lockfile");
    writeFileSync(root + STAMP, read("pnpm-lock.yaml"));
  }
  if (process.argv.length > 2) pnpm(...process.argv.slice(2));
}
