import { WorkflowError } from "./error.ts";

/** Workflow files may come from an untrusted repository. A large real one has 60,000 characters and 10 levels. */
const LIMITS = {
  characters: 2_000_000,
  "levels of nesting": 64,
  "characters in tables": 500_000,
  "YAML tokens": 500_000,
  "characters repeated by YAML aliases": 1_000_000,
} as const;

export function enforceLimit(limit: keyof typeof LIMITS, amount: number): void {
  if (amount <= LIMITS[limit]) return;
  throw new WorkflowError(`The file exceeds the limit of ${LIMITS[limit].toLocaleString("en-US")} ${limit}.`);
}
