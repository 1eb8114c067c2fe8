import { enforceLimit } from "../limits.ts";
import { isoTime } from "../position.ts";
import { at } from "../yaml/data.ts";
import { parseYaml } from "../yaml/parse.ts";
import { authoredFields, RECORD_KEY, readResumption } from "./resumption.ts";

export interface AuthoredResumption {
  /** Changes when the author changes `resumption`, and not when `writeResumption` does. */
  text: string;
  /** The time that the author claims, in epoch milliseconds. */
  updatedAt: number | undefined;
}

/** What the author of an ORCHESTRATION.yaml has put in `resumption`, if anything. */
export function authoredResumptionOf(yaml: string): AuthoredResumption | undefined {
  enforceLimit("characters", yaml.length);
  const { data } = parseYaml(yaml);
  const fields = [...authoredFields(at(data, "resumption"))].filter(
    ([name, value]) => value && name !== RECORD_KEY && name !== "recovery_state",
  );
  if (!fields.length) return undefined;
  const claimed = isoTime(readResumption(data).updatedAt);
  return {
    text: JSON.stringify(fields, (_, value) => (value instanceof Map ? [...value] : value)),
    // A date alone does not say how early in the day the work began.
    updatedAt: claimed?.includes(":") ? Date.parse(claimed) : undefined,
  };
}
