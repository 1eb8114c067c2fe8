import { isMap, isScalar, isSeq, type Pair, type ParsedNode, stringify, type YAMLMap } from "yaml";
import { WorkflowError } from "../error.ts";

// The library's Document API would print the whole file anew. These edits splice the text instead.

export interface Edit {
  start: number;
  end: number;
  text: string;
}

export type Fields = Record<string, unknown>;

type ParsedPair = Pair<ParsedNode, ParsedNode | null>;

export function pairOf(map: YAMLMap.Parsed, name: string): ParsedPair | undefined {
  return map.items.find(({ key }) => isScalar(key) && key.value === name);
}

/** The edits that set these keys of a mapping. New keys go at its end. */
export function setFields(text: string, map: YAMLMap.Parsed, fields: Fields): Edit[] {
  const edits: Edit[] = [];
  const added: Fields = {};
  for (const [name, value] of Object.entries(fields)) {
    const pair = pairOf(map, name);
    if (pair) edits.push(...replace(text, map, pair, { [name]: value }));
    else added[name] = value;
  }
  return Object.keys(added).length > 0 ? [...edits, append(text, map, added)] : edits;
}

/** Edits at one offset appear in the order given. */
export function applyEdits(text: string, edits: readonly Edit[]): string {
  return edits
    .toSorted((a, b) => a.start - b.start)
    .reduceRight((result, edit) => result.slice(0, edit.start) + edit.text + result.slice(edit.end), text);
}

function replace(text: string, map: YAMLMap.Parsed, pair: ParsedPair, field: Fields): Edit[] {
  if (pair.value?.anchor)
    throw new WorkflowError(`The value with the anchor &${pair.value.anchor} cannot be replaced.`);
  const [start, end] = [pair.key.range[0], endOf(text, pair)];
  if (map.flow) return [{ start, end, text: flow(field) }];
  const [head = "", ...rest] = block(text, field, indentOf(text, map));
  if (!isScalar(pair.value)) return [{ start, end, text: head.trimStart() + rest.join("") }];

  // A comment beside or above a scalar stays on the key's line, ahead of any lines that the new value adds.
  const between = text.slice(pair.key.range[1], pair.value.range[0]);
  const comment = between.includes("#") ? ` ${between.slice(between.indexOf("#")).trimEnd()}` : "";
  const lineEnd = endOfLine(text, end);
  return [
    { start, end, text: head.trimStart() + comment },
    { start: lineEnd, end: lineEnd, text: rest.join("") },
  ];
}

function append(text: string, map: YAMLMap.Parsed, fields: Fields): Edit {
  const last = map.items.at(-1);
  if (!last) return { start: map.range[0] + 1, end: map.range[0] + 1, text: flow(fields) };
  let end = endOf(text, last);
  if (map.flow) return { start: end, end, text: `, ${flow(fields)}` };

  // Comments under the last key, such as list items that are commented out, stay with it.
  // At the top level, so do blank lines: a new section goes at the very end of the document.
  const indent = indentOf(text, map);
  const trailingComment = new RegExp(
    indent > 0 ? `\\r?\\n {${indent},}#` : "\\r?\\n[ \\t]*(?=#|\\r?\\n)",
    "y",
  );
  end = endOfLine(text, end);
  for (trailingComment.lastIndex = end; trailingComment.test(text); trailingComment.lastIndex = end)
    end = endOfLine(text, trailingComment.lastIndex);
  return { start: end, end, text: block(text, fields, indent).join("") };
}

/** Where a pair's last value ends. The ranges of block collections run on over comments and line breaks. */
function endOf(text: string, pair: ParsedPair): number {
  let node = pair.value ?? pair.key;
  while ((isMap(node) || isSeq(node)) && !node.flow) {
    const last = node.items.at(-1);
    if (!last) break;
    node = "key" in last ? (last.value ?? last.key) : last;
  }
  let [start, end] = node.range;
  if (start === end) while (text[end - 1] === " ") end--;
  if (text[end - 1] === "\n") end -= text[end - 2] === "\r" ? 2 : 1;
  return end;
}

function endOfLine(text: string, offset: number): number {
  const length = text.slice(offset).search(/\r?\n/);
  return length < 0 ? text.length : offset + length;
}

function indentOf(text: string, map: YAMLMap.Parsed): number {
  const start = map.items[0]?.key.range[0] ?? map.range[0];
  return text.slice(text.lastIndexOf("\n", start) + 1).search(/[^ ]/);
}

/** Indented lines, each led by the file's own line break. Strings are quoted, so that each takes one line. */
function block(text: string, fields: Fields, indent: number): string[] {
  const lead = (/\r?\n/.exec(text)?.[0] ?? "\n") + " ".repeat(indent);
  const yaml = stringify(fields, {
    aliasDuplicateObjects: false,
    defaultKeyType: "PLAIN",
    defaultStringType: "QUOTE_DOUBLE",
    doubleQuotedAsJSON: true,
    lineWidth: 0,
  });
  return yaml
    .trimEnd()
    .split("\n")
    .map((line) => lead + line);
}

function flow(fields: Fields): string {
  return Object.entries(fields)
    .map(([name, value]) => `"${name}": ${JSON.stringify(value)}`)
    .join(", ");
}
