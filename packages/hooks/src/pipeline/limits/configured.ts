import type { Limit, Policy } from "@context-guardian/core/internal";
import type { Measurement } from "../../state/measurement.ts";

/** The config's `limit` wins over any other. A repository may only lower it, or it could silence the guardian. */
export function withConfiguredLimit(found: Limit, { limit, fromProject }: Policy): Limit {
  if (!limit || (fromProject.includes("limit") && limit > found.tokens)) return found;
  return { tokens: limit, atLimit: found.atLimit, source: "config" };
}

/** Likewise for the config's `window`. */
export function withConfiguredWindow(
  found: Measurement["window"],
  { window, fromProject }: Policy,
): Measurement["window"] {
  if (!window || (fromProject.includes("window") && window >= found.tokens)) return found;
  return { tokens: window, source: "config" };
}
