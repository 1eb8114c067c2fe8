/**
 * A key for each item: a hash of its title, or of its whole text where titles repeat, and a count. Unfinished
 * runs are stored under these keys, so the way they are made must not change.
 */
export function keysOf(items: ReadonlyArray<{ firstLine: string; details: string[] }>): string[] {
  const names = items.map(({ firstLine }) => firstLine.replace(/(?<!`)<!--.*?(?:-->|$)/gs, "").trim());
  const uses = new Map<string, number>();
  for (const name of names) increment(uses, name);
  const hashes = new Map<string, number>();
  return items.map(({ details }, index) => {
    const name = names[index] ?? "";
    const whole = () =>
      [name, ...details]
        .join("\n")
        .trim()
        .replace(/\[[xX]\]/g, "[ ]");
    const hash = hashOf(uses.get(name) === 1 ? name : whole());
    return `${hash}-${increment(hashes, hash)}`;
  });
}

/** Whether no identical item stood before this one. */
export function isFirstOfItsKind(key: string): boolean {
  return key.endsWith("-1");
}

function increment(counts: Map<string, number>, key: string): number {
  const total = (counts.get(key) ?? 0) + 1;
  counts.set(key, total);
  return total;
}

/** FNV-1a, since Web Crypto has no synchronous hash. */
function hashOf(text: string): string {
  let hash = 0x811c9dc5;
  for (let index = 0; index < text.length; index++)
    hash = Math.imul(hash ^ text.charCodeAt(index), 0x01000193);
  return (hash >>> 0).toString(16).padStart(8, "0");
}
