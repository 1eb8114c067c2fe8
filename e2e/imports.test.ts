import { readdirSync, readFileSync } from "node:fs";
import { join, posix } from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "./rig/process.ts";

/** Every import in the packages' sources, as `from` and `to`. Our own files are named like `hooks/state/lock.ts`. */
const imports = ["core", "hooks", "cli"].flatMap((name) => {
  const files = readdirSync(join(ROOT, "packages", name, "src"), { recursive: true }).map((file) =>
    file.replaceAll("\\", "/"),
  );
  return files
    .filter((file) => file.endsWith(".ts") && !/\.test\.ts$|fixtures\//.test(file))
    .flatMap((file) => {
      const source = readFileSync(join(ROOT, "packages", name, "src", file), "utf8");
      return [...source.matchAll(/^(?:import|export)(?! type\b)[^;"]* from "([^"]+)"/gm)].map(
        ([, specifier]) => ({
          from: `${name}/${file}`,
          to: specifier.startsWith(".")
            ? posix.join(name, file, "..", specifier)
            : specifier.replace("@context-guardian/", ""),
        }),
      );
    });
});

function strays(from, allowed) {
  const own = imports.filter((each) => from.test(each.from));
  expect(own.length).toBeGreaterThan(0);
  return own.filter(({ to }) => !allowed(to));
}

test("core imports only itself and three pure libraries", () => {
  expect(strays(/^core\//, (to) => /^(core\/|xstate$|zod\/mini$|yaml$)/.test(to))).toEqual([]);
});

test("hooks never import the CLI", () => {
  expect(strays(/^hooks\//, (to) => !/^(cli\b|context-guardian)/.test(to))).toEqual([]);
});

test("what the mod shares with the command hooks needs nothing of Node or of any one host", () => {
  expect(
    strays(/^hooks\/(state|guard)\//, (to) =>
      /^(core\/internal$|hooks\/(state|guard)\/|hooks\/path\.ts$|zod\/mini$)/.test(to),
    ),
  ).toEqual([]);
});

const hosts = new Set(imports.flatMap(({ from }) => /^hooks\/([\w-]+)\/host\.ts$/.exec(from)?.[1] ?? []));

test.each([...hosts])("%s imports no other host", (host) => {
  const others = [...hosts].filter((name) => name !== host);
  expect(strays(new RegExp(`^hooks/${host}/`), (to) => !others.includes(to.split("/")[1]))).toEqual([]);
});
