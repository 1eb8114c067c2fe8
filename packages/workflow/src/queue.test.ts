import { expect, it } from "vitest";
import { type QueueItem, readQueue, tickItem } from "./queue.ts";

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
