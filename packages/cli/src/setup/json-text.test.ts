import fc from "fast-check";
import { expect, test } from "vitest";
import { setKey } from "./json-text.ts";

test("lays a new key out like its neighbours, and leaves them alone", () => {
  const text = '{\r\n\t"allow": [ "a",  "b" ],\r\n\t"ratio" : 1.50\r\n}';
  expect(setKey(text, ["line", "type"], "x")).toBe(
    '{\r\n\t"allow": [ "a",  "b" ],\r\n\t"ratio" : 1.50,\r\n\t"line": {\r\n\t\t"type": "x"\r\n\t}\r\n}',
  );
  expect(setKey('{\n  "a": {}\n}', ["a", "b"], 1)).toBe('{\n  "a": {\n    "b": 1\n  }\n}');
});

test("removes a first, a middle, a last and an only key", () => {
  const without = (key) => setKey('{ "a": 1, "b": 2, "c": 3 }', [key], undefined);
  expect(["a", "b", "c"].map(without)).toEqual([
    '{ "b": 2, "c": 3 }',
    '{ "a": 1, "c": 3 }',
    '{ "a": 1, "b": 2 }',
  ]);
  expect(setKey('{ "a": 1 }', ["a"], undefined)).toBe("{}");
});

test("of two keys with one name, changes the one that counts", () => {
  expect(setKey('{"a":1,"a":2}', ["a"], 3)).toBe('{"a":1,"a":3}');
});

test("adding a key means just that, and removing it gives the same bytes back", () => {
  const objects = fc.dictionary(fc.string({ maxLength: 4 }), fc.jsonValue({ maxDepth: 2 }));
  const layouts = [fc.constantFrom("", "  ", "\t"), fc.constantFrom("\n", "\r\n")] as const;
  const property = fc.property(objects, fc.string(), ...layouts, (object, value, indent, lineEnd) => {
    const text = `${JSON.stringify(object, null, indent)}\n`.replaceAll("\n", lineEnd);
    const added = setKey(text, ["added", "inner"], value);
    expect(JSON.parse(added)).toEqual({ ...JSON.parse(text), added: { inner: value } });
    expect(setKey(added, ["added"], undefined)).toBe(text);
  });
  fc.assert(property, { seed: 1 });
});
