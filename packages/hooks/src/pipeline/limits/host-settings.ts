import type { System } from "../../runtime/system.ts";

const MAX_SETTINGS = 4 * 1024 * 1024;

/** The text of a host's settings file, which may be a link. Undefined if it is missing, huge or no regular file. */
export async function readSettingsText(system: System, path: string): Promise<string | undefined> {
  let file = await system.stat(path);
  if (file?.kind === "other") file = await system.stat((await system.realPath(path)) ?? path);
  return file?.kind === "file" && file.size <= MAX_SETTINGS ? system.read(path) : undefined;
}

/**
 * The positive numbers that a host's own settings files give for one key, in the files' order. A file that cannot
 * be read or parsed is the host's to complain about. One that never names the key is not parsed at all.
 */
export async function hostSettings(
  system: System,
  files: string[],
  key: string,
  valueIn: (text: string) => unknown,
): Promise<number[]> {
  const read = async (path: string) => {
    const text = await readSettingsText(system, path);
    return text?.includes(key) ? valueIn(text) : undefined;
  };
  const values = await Promise.all(files.map((path) => read(path).catch(() => undefined)));
  return values.filter((value): value is number => typeof value === "number" && value > 0);
}
