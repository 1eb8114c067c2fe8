import * as z from "zod/mini";
import type { AfterHandoff, Amount, Policy } from "./policy.ts";

/** Up to 100 is a percent, from 1,000 a token count; or a string such as `"85%"` or `"150k"`. */
export type AmountSetting = number | string;

/** The settings as people write them. Every key is optional. */
export interface Config {
  enabled?: boolean;
  thresholds?: { headsUp?: AmountSetting; windDown?: AmountSetting; emergency?: AmountSetting };
  reminders?: Policy["reminders"];
  afterHandoff?: AfterHandoff;
  maxRotations?: number;
  compaction?: Policy["compaction"];
  nudges?: Partial<Policy["nudges"]>;
  budgets?: Record<string, AmountSetting>;
  limit?: number;
  window?: number;
  handoff?: { path?: string };
  record?: { size?: AmountSetting };
  workflow?: { update?: boolean };
  statusline?: { segments?: string[] };
  retentionDays?: number;
  notify?: string;
  check?: string;
}

export const SEGMENT_NAMES = [
  "model",
  "project",
  "context",
  "dirty",
  "worktrees",
  "phase",
  "tests",
  "agents",
  "todos",
  "time",
  "version",
] as const;

export function parseAmount(setting: AmountSetting): Amount | undefined {
  const [, digits, unit = ""] = /^(\d+(?:\.\d+)?) ?(%|k)?$/i.exec(String(setting).trim()) ?? [];
  const value = Number(digits) * (unit.toLowerCase() === "k" ? 1000 : 1);
  if (unit !== "%" && value >= 1000) return { tokens: Math.round(value) };
  return unit.toLowerCase() !== "k" && value >= 1 && value <= 100 ? { percent: value } : undefined;
}

/** Built on demand, since most runs have no config to check. Each error says what is allowed. */
export function configSchema(): z.ZodMiniType<Config> {
  const key = <T extends z.ZodMiniType>(schema: T, description: string) =>
    z.optional(schema).check(z.describe(description));
  const section = <T extends z.core.$ZodLooseShape>(shape: T) =>
    z.strictObject(shape, `an object with any of ${Object.keys(shape).join(", ")}`);
  const word = <const T extends readonly string[]>(words: T) =>
    z.pipe(
      z.transform((value) => (typeof value === "string" ? value.trim().toLowerCase() : value)),
      z.enum(words, `one of ${words.join(", ")}`),
    );
  const whole = (least: number) => {
    const allowed = `a whole number from ${least}`;
    return z.int(allowed).check(z.gte(least, allowed));
  };
  const amountAllowed = 'a percent from 1 to 100 (85 or "85%") or a token count from 1000 (150000 or "150k")';
  // A refinement does not reach the JSON Schema, so editors are told its rule in their own terms.
  const forEditors = {
    pattern: "^\\d+(\\.\\d+)? ?[%kK]?$",
    minimum: 1,
    not: { type: "number", exclusiveMinimum: 100, exclusiveMaximum: 1000 },
  };
  const amount = () =>
    z
      .union([z.number(), z.string()], amountAllowed)
      .check(z.refine(parseAmount, amountAllowed), z.meta(forEditors));
  const flag = () => z.boolean("true or false");
  const marks = () => z.array(whole(1), "a list of whole numbers");
  const markdown = "the path of a Markdown file, ending in .md";

  return section({
    $schema: z.optional(z.string("a URL or a path")),
    enabled: key(flag(), "False silences the guardian."),
    thresholds: key(
      section({
        headsUp: key(amount(), "When the agent hears how much room is left. Default 75%."),
        windDown: key(amount(), "When a handoff becomes due. Default 85%."),
        emergency: key(amount(), "When the full instructions are given once more. Default 95%."),
      }),
      "Each a percent of the limit or a token count.",
    ),
    reminders: key(word(["persistent", "once"]), "After every tool step, or once for each level."),
    afterHandoff: key(word(["continue", "stop", "rotate"]), "What the agent does once it has saved."),
    maxRotations: key(whole(0), "Rotations in a row without a prompt from the user. Default 10."),
    compaction: key(
      word(["summary", "instant"]),
      "With instant, a context in which a handoff was saved is compacted without the host's summary.",
    ),
    nudges: key(
      section({
        when: key(word(["uncounted", "always", "never"]), "By default, only while there is no count."),
        prompts: key(marks(), "Prompt numbers within a context. Default 35 and 60."),
        minutes: key(marks(), "Minutes into a context. Default 45 and 90."),
      }),
      "Suggestions to run /compact.",
    ),
    budgets: key(z.record(z.string(), amount(), "skill names, each with an amount"), "What a skill may use."),
    limit: key(whole(1000), "The count at which the host compacts or refuses."),
    window: key(whole(1000), "The model's context window."),
    handoff: key(
      section({
        path: key(z.string(markdown).check(z.regex(/\.[mM][dD]$/, markdown)), "Relative to the project."),
      }),
      "A continuation-prompt file of the project's own.",
    ),
    record: key(
      section({ size: key(amount(), "A percent of the limit or a token count. Default 8%.") }),
      "The conversation that is put back after a reset.",
    ),
    workflow: key(
      section({ update: key(flag(), "Write `resumption` in ORCHESTRATION.yaml at each checkpoint.") }),
      "Workflow files.",
    ),
    statusline: key(
      section({ segments: key(z.array(word(SEGMENT_NAMES), "a list of segments"), "In order.") }),
      "The statusline.",
    ),
    retentionDays: key(whole(1), "How long an idle session is kept. Default 30."),
    notify: key(z.string("a shell command"), "A shell command that `run` calls when it ends."),
    check: key(
      z.string("a shell command"),
      "A shell command that must pass before `run` counts a task as done.",
    ),
  });
}
