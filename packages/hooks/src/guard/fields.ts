import * as z from "zod/mini";

/** A text field that some tool, somewhere, gives another type. */
export const maybeText: z.ZodMiniType<string | undefined> = z.catch(z.optional(z.string()), undefined);
