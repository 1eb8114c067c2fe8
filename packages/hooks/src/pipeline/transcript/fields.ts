import * as z from "zod/mini";

/** A text field that some tool, somewhere, gives another type. */
export const maybeText: z.ZodMiniCatch<z.ZodMiniOptional<z.ZodMiniString<string>>> = z.catch(
  z.optional(z.string()),
  undefined,
);

/** A field that is passed on as it came. */
export const anything: z.ZodMiniOptional<z.ZodMiniUnknown> = z.optional(z.unknown());

/** A tool's arguments in one line, such as a search pattern and its folder. Nested ones are left out. */
export function argumentsLine(input: unknown): string {
  const values = typeof input === "object" && input ? Object.values(input) : [input];
  return values.filter((value) => typeof value === "string").join(" ");
}

/** A row's time in epoch milliseconds, or zero if it gives none. */
export function timeOf(row: { timestamp?: unknown } | undefined): number {
  return Date.parse(`${row?.timestamp}`) || 0;
}
