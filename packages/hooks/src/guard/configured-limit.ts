import type { Limit, Policy } from "@context-guardian/core/internal";

/** The config's `limit` wins over any other. A repository may only lower it, or it could silence the guardian. */
export function withConfiguredLimit(found: Limit, { limit, fromProject }: Policy): Limit {
  if (!limit || (fromProject.includes("limit") && limit > found.tokens)) return found;
  return { tokens: limit, atLimit: found.atLimit, source: "config" };
}
