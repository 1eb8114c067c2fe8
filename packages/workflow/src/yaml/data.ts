/**
 * YAML as its author wrote it. Scalars stay text, so phase 2.10 is not 2.1, and mappings keep their order.
 * Models drift from any schema, so a value of the wrong shape reads as absent instead of failing the file.
 */
export type Data = string | undefined | Data[] | Map<string, Data>;

export interface Entry {
  id: string;
  data: Data;
}

/** The value at a dotted path. */
export function at(data: Data, path: string): Data {
  if (!(data instanceof Map)) return undefined;
  const dot = path.indexOf(".");
  return dot < 0 ? data.get(path) : at(data.get(path.slice(0, dot)), path.slice(dot + 1));
}

export function textOf(data: Data): string | undefined {
  return (typeof data === "string" && data.trim()) || undefined;
}

export function numberOf(data: Data): number | undefined {
  const number = Number(textOf(data));
  return Number.isFinite(number) ? number : undefined;
}

/** The text at the first of the paths that holds any. */
export function textAt(data: Data, ...paths: string[]): string | undefined {
  return paths.map((path) => textOf(at(data, path))).find((text) => text !== undefined);
}

export function numberAt(data: Data, ...paths: string[]): number | undefined {
  return paths.map((path) => numberOf(at(data, path))).find((number) => number !== undefined);
}

/** The members of a list or a mapping, or a lone value as a list of one. */
export function listOf(data: Data): Data[] {
  if (data instanceof Map) return [...data.values()];
  if (data === undefined) return [];
  return Array.isArray(data) ? data : [data];
}

export function textsOf(data: Data): string[] {
  return listOf(data).flatMap((member) => textOf(member) ?? []);
}

/** Things with ids, whether they are written as a list, a mapping by id or bare names. */
export function entriesOf(data: Data): Entry[] {
  if (data instanceof Map)
    return Array.from(data, ([key, value]) => ({ id: textAt(value, "id") ?? key, data: value }));
  return listOf(data).map((member, index) => ({
    id: textOf(member) ?? textAt(member, "id", "group", "agent") ?? String(index + 1),
    data: member,
  }));
}
