import * as z from "zod/mini";

/** Stored data that a later release wrote. It must be left as it is. */
class NewerFormatError extends Error {
  override name = "NewerFormatError";
}

/** Stored data that no release could have written. */
export class CorruptError extends Error {
  override name = "CorruptError";
}

const versioned = z.object({ version: z.number() });

/** Opens one of our own JSON records. Each carries a `version`, and `format` is the latest that we know. */
export function parseStored<T>(schema: z.ZodMiniType<T>, text: string, what: string, format = 1): T {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch {
    throw new CorruptError(`${what} is not JSON`);
  }
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const version = versioned.safeParse(value).data?.version ?? 0;
  if (version > format) {
    throw new NewerFormatError(
      `${what} has format ${version}, from a newer context-guardian; update this one`,
    );
  }
  throw new CorruptError(`${what} is not valid at "${result.error.issues[0]?.path.join(".")}"`);
}
