import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "./rig/process.ts";

const DOCS = readdirSync(join(ROOT, "docs"), { recursive: true, encoding: "utf8" })
  .filter((name) => name.endsWith(".md"))
  .map((name) => join(ROOT, "docs", name));
const PAGES = [join(ROOT, "README.md"), join(ROOT, "SECURITY.md"), ...DOCS];

const prose = (page: string) => readFileSync(page, "utf8").replace(/^(`{3,}).*?^\1$/gms, "");

/** The anchors that GitHub gives a page's headings. */
const anchors = (page: string) =>
  [...prose(page).matchAll(/^#+ (.+)$/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, "")
      .replaceAll(" ", "-"),
  );

const links = PAGES.flatMap((page) =>
  [...prose(page).matchAll(/\]\((?!\w+:)([^)#]*)(?:#([^)]*))?\)/g)].map(([, path, anchor]) => ({
    page,
    target: path ? resolve(dirname(page), path) : page,
    anchor,
  })),
);

test("every relative link in the manual leads to a file, and to a heading that it has", () => {
  const broken = links.filter(
    ({ target, anchor }) => !existsSync(target) || (anchor && !anchors(target).includes(anchor)),
  );
  expect(broken).toEqual([]);
});

test("the README links to every page of the manual", () => {
  const listed = links.filter(({ page }) => page === PAGES[0]).map(({ target }) => target);
  expect(DOCS.filter((page) => !listed.includes(page))).toEqual([]);
});
