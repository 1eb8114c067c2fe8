import { type Node, parseTree } from "jsonc-parser";

// jsonc-parser's `modify` either reformats the lines around its edit or lays nothing out. These edits leave
// every other byte alone, and lay a new key out like its neighbours.

/** Sets one key in valid JSON text, making its parents. Undefined removes it. */
export function setKey(text: string, path: string[], value: unknown): string {
  let parent = parseTree(text) as Node;
  for (const [depth, key] of path.entries()) {
    const rest = path.slice(depth + 1);
    const nested = rest.reduceRight((inner, name) => ({ [name]: inner }), value);
    // Of two keys with one name, JSON.parse takes the last.
    const property = parent.children?.findLast(({ children }) => children?.[0]?.value === key);
    const node = property?.children?.[1];
    if (!property || !node) return value === undefined ? text : insert(text, parent, key, nested);
    if (rest.length && node.type === "object") parent = node;
    else if (value === undefined) return rest.length ? text : remove(text, parent, property);
    else return splice(text, node.offset, end(node), print(text, nested, gapBefore(text, property.offset)));
  }
  return text;
}

function insert(text: string, object: Node, key: string, value: unknown): string {
  const entry = (gap: string) => `${gap}${JSON.stringify(key)}: ${print(text, value, gap)}`;
  const last = object.children?.at(-1);
  if (last) return splice(text, end(last), end(last), `,${entry(gapBefore(text, last.offset))}`);
  const outer = object.parent ? gapBefore(text, object.parent.offset) : lineEnd(text);
  const body = outer.includes("\n") ? entry(outer + indentOf(text)) + outer : entry("");
  return splice(text, object.offset, end(object), `{${body}}`);
}

function remove(text: string, object: Node, property: Node): string {
  const siblings = object.children ?? [];
  const [before, after] = [-1, 1].map((step) => siblings[siblings.indexOf(property) + step]);
  if (before) return splice(text, end(before), end(property), "");
  return after
    ? splice(text, property.offset, after.offset, "")
    : splice(text, object.offset, end(object), "{}");
}

/** A value laid out for a key that has `gap` before it. */
function print(text: string, value: unknown, gap: string): string {
  if (!gap.includes("\n")) return JSON.stringify(value);
  return JSON.stringify(value, null, indentOf(text)).replaceAll("\n", gap);
}

/** The line break and indent, or the spaces, just before an offset. */
function gapBefore(text: string, offset: number): string {
  const gap = text.slice(text.slice(0, offset).trimEnd().length, offset);
  return gap.includes("\n") ? lineEnd(text) + gap.slice(gap.lastIndexOf("\n") + 1) : gap;
}

const end = (node: Node) => node.offset + node.length;
const lineEnd = (text: string) => (text.includes("\r\n") ? "\r\n" : "\n");
const indentOf = (text: string) => /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
const splice = (text: string, from: number, to: number, put: string) =>
  text.slice(0, from) + put + text.slice(to);
