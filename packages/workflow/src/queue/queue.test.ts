import { expect, it } from "vitest";
import { parseQueue, type QueueItem, readQueue, tickItem } from "./queue.ts";

function itemAt(text: string, index: number): QueueItem {
  return readQueue(text)[index] ?? expect.unreachable();
}

it("reads every kind of marker and box", () => {
  const items = readQueue(
    "# Chores\n- [ ] wash\n* [x] dry\n+ [X] fold\n2) [ ] stow <!-- later -->\n- plain\n- [ ]\n",
  );
  expect(items.map(({ title, done, line }) => [title, done, line])).toEqual([
    ["wash", false, 2],
    ["dry", true, 3],
    ["fold", true, 4],
    ["stow", false, 5],
  ]);
});

it("gives what is indented to the item above", () => {
  const text = "- [ ] wash\n  in cold water\n\n\t- [ ] socks\n\nA remark.\n- Upstairs\n  - [ ] dust\n";
  expect(readQueue(text).map((item) => item.text)).toEqual([
    "wash\n  in cold water\n\n\t- [ ] socks",
    "dust",
  ]);
});

it("skips fenced code and comments", () => {
  const text = "````\n```\n- [ ] code\n````\n<!--\n- [ ] hidden\n-->\n- [ ] real\n";
  expect(readQueue(text).map(({ title }) => title)).toEqual(["real"]);
});

it("keeps a key when lines are added, moved or ticked", () => {
  const { key } = itemAt("- [ ] wash\n- [ ] dry\n", 1);
  expect(itemAt("Today:\n- [x] dry\n  took an hour\n- [ ] wash\n", 0).key).toBe(key);
});

it("tells duplicates apart", () => {
  const text = "- [ ] rinse\n- [ ] rinse\n";
  expect(tickItem(text, itemAt(text, 1))).toBe("- [ ] rinse\n- [x] rinse\n");
  expect(tickItem("- [ ] rinse\n", itemAt(text, 1))).toBe("- [ ] rinse\n");
});

it("follows items of one title by their details", () => {
  const cups = itemAt("- [ ] rinse\n  cups\n- [ ] rinse\n  pans\n", 0);
  expect(tickItem("- [ ] rinse\n  pans\n- [ ] rinse\n  cups\n", cups)).toBe(
    "- [ ] rinse\n  pans\n- [x] rinse\n  cups\n",
  );
  expect(tickItem("- [ ] rinse\n  cups\n", cups)).toBe("- [x] rinse\n  cups\n");
});

it("changes one character in a file with a BOM and CRLF", () => {
  expect(tickItem("\uFEFF- [ ] wash\r\n", itemAt("- [ ] wash", 0))).toBe("\uFEFF- [x] wash\r\n");
});

it.each(["- [ ] dry\n", "- [X] wash\n"])("leaves %j alone, where the item is gone or ticked", (text) => {
  expect(tickItem(text, itemAt("- [ ] wash", 0))).toBe(text);
});

it.each([
  [
    "an unindented second line",
    "- [ ] Delete the fixtures\nbut only old ones\n",
    "Delete the fixtures\nbut only old ones",
  ],
  ["the start of a comment", "- [ ] Strip <!-- markers from the HTML\n", "Strip <!-- markers from the HTML"],
  [
    "a comment in mid-sentence",
    "- [ ] Strip <!-- and --> from it <!-- Bo -->\n",
    "Strip <!-- and --> from it",
  ],
  ["a comment in code", "- [ ] Strip `<!-- x -->`\n", "Strip `<!-- x -->`"],
  ["an unclosed comment below", "- [ ] Strip\n  <!-- markers\n", "Strip\n  <!-- markers"],
  ["words after a comment", "- [ ] Strip\n  <!-- Bo\n  --> with care\n", "Strip\nwith care"],
  ["an unclosed fence", "- [ ] Run\n  ```sh\n  make\n", "Run\n  ```sh\n  make"],
  ["a comment in a fence", "- [ ] Add\n  ```\n  <!-- x -->\n  ```\n", "Add\n  ```\n  <!-- x -->\n  ```"],
  ["too little indentation", "10. [ ] Wash\n\n  - [ ] socks\n", "Wash\n\n  - [ ] socks"],
  ["no-break spaces", "-\u00A0[\u00A0]\u00A0Wash\n", "Wash"],
  ["an HTML tag above", "<details>\n- [ ] Wash\n", "Wash"],
])("reads an item with %s whole, and the item after it", (_, item, text) => {
  expect(readQueue(`${item}- [ ] Next\n`)).toMatchObject([{ text, done: false }, { text: "Next" }]);
});

it.each([
  ["- [ ] Run\n```sh\nmake\n- [ ] Next\n", /fence on line 2 is never closed, and the item on line 4/],
  ["- [ ] Run\n  ```\nmake\n  ```\n- [ ] Next", /fence on line 4 is never closed, and the item on line 5/],
  ["- [ ] Run\n```\nmake\n- [ ] Next\n```\ntest\n```\n", /the item on line 4/],
  ["- [ ] Run\n<!-- later\n- [ ] Next\n", /comment on line 2 is never closed/],
])("names the line that hides the items of %j", (text, message) => {
  expect(() => readQueue(text)).toThrow(message);
});

it("lists the lines that only look like items, unless they are commented out", () => {
  const text =
    "Steps\n2. [ ] text\n\n    - [ ] code\n\n```\n- [ ] code\n```\n<!--\n- [ ] off\n-->\n- [ ] real\n";
  expect(parseQueue(text).unreadLines).toEqual([2, 4, 7]);
});

it("lists the lines whose checkbox is mistyped or quoted, but no link", () => {
  const lines = ["- [] a", "-[ ] b", "- [ ]c", "- [  ] d", "> - [ ] e", "[ ] f", "- [](g.md)", "- [ ] real"];
  expect(parseQueue(lines.join("\n\n")).unreadLines).toEqual([1, 3, 5, 7, 9, 11]);
});

it("shares the text outside the items, without comments or other items", () => {
  const queue = parseQueue(
    "# Tonight\r\nNever push.\r\n<!-- private -->\r\n- [x] a\r\n  note\r\n- [ ] b\r\n\r\nUse pnpm.",
  );
  expect(queue.instructionsFor(queue.items[1])).toBe("# Tonight\nNever push.\n\nUse pnpm.");
});

it("shows which part of a divided list an item is in", () => {
  const queue = parseQueue("## Client\n- [ ] a\n## Server\n- [ ] b\n## Docs\n- [ ] c\n");
  expect(queue.instructionsFor(queue.items[1])).toBe(
    "## Client\n\n## Server\n\n(Your item stands here.)\n\n## Docs",
  );
});

it("gives the keys under which version 0.1.0 stored its runs", () => {
  const text =
    "- [ ] Strip <!-- markers\n- [ ] Wash\nin cold water\n- [ ] Rinse\n  - [x] cups\n- [ ] Rinse\n  pans\n";
  expect(readQueue(text).map(({ key }) => key)).toEqual([
    "a2d81d71-1",
    "239f0d8e-1",
    "7452f4fe-1",
    "6799b2e8-1",
  ]);
});

it.each([
  ["levels of nesting", `${"- ".repeat(5000)}a\n- [ ] Next\n`],
  ["Markdown tokens", "- [ ] a\n".repeat(60_000)],
  ["Markdown tokens", `${"a|".repeat(100_000)}\n${"-|".repeat(100_000)}\n`],
  ["lines", "\n".repeat(300_000)],
  ["characters", "a".repeat(2_000_001)],
])("refuses a file with too many %s", (limit, text) => {
  expect(() => readQueue(text)).toThrow(new RegExp(`exceeds the limit of [\\d,]+ ${limit}`));
});
