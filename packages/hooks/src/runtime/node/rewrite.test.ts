import fs from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { rewriteFile } from "./rewrite.ts";

function fileWith(content: string | Buffer): string {
  const folder = fs.mkdtempSync(join(tmpdir(), "cg-"));
  onTestFinished(() => fs.rmSync(folder, { recursive: true }));
  fs.writeFileSync(join(folder, "notes"), content);
  return join(folder, "notes");
}

it("keeps an edit that was made while it worked", () => {
  const file = fileWith("one");
  rewriteFile(file, (text) => {
    if (text === "one") fs.writeFileSync(file, "two");
    return `${text}, ours`;
  });
  expect(fs.readFileSync(file, "utf8")).toBe("two, ours");
});

it("gives up on a file that keeps changing, and leaves no draft", () => {
  const file = fileWith("");
  const meddle = () => {
    fs.appendFileSync(file, ".");
    return "ours";
  };
  expect(() => rewriteFile(file, meddle)).toThrow("keeps changing");
  expect(fs.readFileSync(file, "utf8")).toMatch(/^\.+$/);
  expect(fs.readdirSync(dirname(file))).toEqual(["notes"]);
});

it("writes through a link", () => {
  const file = fileWith("one");
  fs.symlinkSync(file, `${file}-link`);
  rewriteFile(`${file}-link`, () => "two");
  expect(fs.readFileSync(file, "utf8")).toBe("two");
});

it("refuses bytes that it could not write back", () => {
  expect(() => rewriteFile(fileWith(Buffer.from("café", "latin1")), () => "")).toThrow("not UTF-8");
});
