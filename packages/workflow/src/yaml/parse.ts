import {
  Composer,
  type CST,
  isAlias,
  isMap,
  isScalar,
  isSeq,
  Lexer,
  type ParsedNode,
  Parser,
  type YAMLMap,
} from "yaml";
import { WorkflowError } from "../error.ts";
import { enforceLimit } from "../limits.ts";
import type { Data } from "./data.ts";

export interface ParsedYaml {
  /** The syntax tree, which knows where each value stands in the text. */
  root: YAMLMap.Parsed;
  data: Data;
}

/** Parses a YAML mapping, once and within the limits. */
export function parseYaml(text: string): ParsedYaml {
  if (!text.trimEnd().includes("\n") && text.trimEnd().includes("\r"))
    throw new WorkflowError("Its lines end in CR alone. Save it with LF or CRLF.");
  // The library's own check for repeated keys takes quadratic time; `dataOf` makes it instead.
  const composer = new Composer({ schema: "core", resolveKnownTags: false, uniqueKeys: false });
  const documents = withoutStackTraces(() => [...composer.compose(tokensOf(text), true, text.length)]);
  const error = documents.flatMap(({ errors }) => errors)[0];
  if (error) throw invalid(text, error.pos[0], error.message);

  const [root, second] = documents.flatMap(({ contents }) =>
    contents && !isNull(contents) ? [contents] : [],
  );
  if (second) throw invalid(text, second.range[0], "A second document starts here");
  if (!isMap(root)) throw new WorkflowError("The file holds no workflow: it is not a YAML mapping.");
  return { root, data: dataOf(root, text) };
}

export function isNull(node: ParsedNode | null): boolean {
  return node === null || (isScalar(node) && node.value === null);
}

/** The composer makes an Error for every fault, and cannot be stopped: with traces, a file of commas takes seconds. */
function withoutStackTraces<T>(work: () => T): T {
  const limit: unknown = Reflect.get(Error, "stackTraceLimit");
  Reflect.set(Error, "stackTraceLimit", 0);
  try {
    return work();
  } finally {
    Reflect.set(Error, "stackTraceLimit", limit);
  }
}

/** Feeds the parser by hand, so that a file past a limit is refused before its tree is built. */
function* tokensOf(text: string): Generator<CST.Token> {
  const parser = new Parser();
  let count = 0;
  for (const lexeme of new Lexer().lex(text)) {
    for (const token of parser.next(lexeme)) {
      yield token;
      if (token.type === "error") return;
    }
    enforceLimit("YAML tokens", ++count);
    enforceLimit("levels of nesting", parser.stack.length);
  }
  yield* parser.end();
}

/** Unlike the library's `toJS`, resolves each alias in constant time and counts all that it repeats against a limit. */
function dataOf(root: ParsedNode, text: string): Data {
  const anchors = new Map<string, { data: Data; size: number }>();
  let repeated = 0;

  function convert(node: ParsedNode | null): Data {
    if (node === null) return undefined;
    if (isAlias(node)) {
      const anchor = anchors.get(node.source);
      if (!anchor) throw invalid(text, node.range[0], `No finished anchor comes before *${node.source}`);
      repeated += anchor.size;
      enforceLimit("characters repeated by YAML aliases", repeated);
      return anchor.data;
    }
    const before = repeated;
    let data: Data;
    if (isMap(node)) data = convertMap(node);
    else if (isSeq(node)) data = node.items.map(convert);
    else if (!isNull(node)) data = node.source;
    if (node.anchor)
      anchors.set(node.anchor, { data, size: node.range[1] - node.range[0] + repeated - before });
    return data;
  }

  function convertMap(node: YAMLMap.Parsed): Data {
    const map = new Map<string, Data>();
    for (const pair of node.items) {
      const [key, value] = [convert(pair.key), convert(pair.value)];
      if (typeof key !== "string") continue;
      if (map.has(key)) throw invalid(text, pair.key.range[0], `The key "${key}" is repeated`);
      map.set(key, value);
    }
    for (const base of [map.get("<<")].flat()) {
      if (base instanceof Map) for (const [key, value] of base) if (!map.has(key)) map.set(key, value);
    }
    map.delete("<<");
    return map;
  }

  return convert(root);
}

function invalid(text: string, offset: number, cause: string): WorkflowError {
  const line = text.slice(0, offset).split("\n").length;
  return new WorkflowError(`Invalid YAML at line ${line}: ${cause.slice(0, 200)}.`);
}
