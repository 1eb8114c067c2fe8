import * as pathe from "pathe";

// Paths with forward slashes on every platform, and without Node, so that the mod can use them too.

const STAND_IN = "\0";

/** pathe takes any backslash for a separator. Under a POSIX root it is a letter of the name, and is kept. */
function keepingBackslashes(operation: (...parts: string[]) => string): (...parts: string[]) => string {
  return (...parts) =>
    parts[0]?.startsWith("/") && parts.some((part) => part.includes("\\") && !part.includes(STAND_IN))
      ? operation(...parts.map((part) => part.replaceAll("\\", STAND_IN))).replaceAll(STAND_IN, "\\")
      : operation(...parts);
}

export const join: (...parts: string[]) => string = keepingBackslashes(pathe.join);
export const resolve: (...parts: string[]) => string = keepingBackslashes(pathe.resolve);
export const normalize: (path: string) => string = keepingBackslashes(pathe.normalize);
export const dirname: (path: string) => string = keepingBackslashes(pathe.dirname);
export const basename: (path: string) => string = keepingBackslashes(pathe.basename);
export const relative: (from: string, to: string) => string = keepingBackslashes(pathe.relative);
export const isAbsolute: (path: string) => boolean = pathe.isAbsolute;
