import { type AmountSetting, type Config, configSchema, parseAmount } from "./config.ts";
import { type Amount, DEFAULT_POLICY, type Policy } from "./policy.ts";

/** One place that settings come from. Later layers win. */
export interface Layer {
  /** The file or variable to name in a message. */
  source: string;
  value: unknown;
  /** Set for a repository's own file, whose author is not trusted. */
  project?: boolean;
}

export interface Resolved {
  policy: Policy;
  /** One sentence for each mistake. The key that it names was left at its earlier value. */
  mistakes: string[];
}

type Reject = (path: PropertyKey[], why: string) => void;

export function resolvePolicy(layers: Layer[]): Resolved {
  const mistakes: string[] = [];
  let policy = DEFAULT_POLICY;
  for (const { source, value, project } of layers) {
    const draft = { config: jsonCopy(value) };
    const reject: Reject = (path, why) => {
      mistakes.push(`${source}: ${path.length ? `"${path.join(".")}"` : "the content"} ${why}`);
      remove(draft, ["config", ...path]);
    };
    const schema = configSchema();
    for (const issue of schema.safeParse(draft.config).error?.issues ?? []) {
      // One wrong item rejects the whole list.
      const path = issue.path.filter((part) => typeof part !== "number");
      if (issue.code !== "unrecognized_keys") reject(path, `must be ${issue.message}`);
      else
        for (const key of issue.keys) reject([...path, key], `is not a setting; expected ${issue.message}`);
    }
    draft.config = schema.safeParse(draft.config).data ?? {};
    const config = draft.config as Config;
    checkThresholdOrder(config, reject);
    if (project) checkProjectConfig(config, reject);
    policy = applyConfig(policy, config, project);
  }
  return { policy, mistakes };
}

/** The policy for settings that a program gives. A mistake throws. */
export function policyOf(config: Config | undefined): Policy {
  if (!config) return DEFAULT_POLICY;
  const { policy, mistakes } = resolvePolicy([{ source: "context-guardian", value: config }]);
  if (mistakes.length) throw new TypeError(mistakes.join("\n"));
  return policy;
}

function checkThresholdOrder({ thresholds = {} }: Config, reject: Reject): void {
  const given = [thresholds.headsUp, thresholds.windDown, thresholds.emergency].map((setting) =>
    setting === undefined ? undefined : parseAmount(setting),
  );
  const percents = given.flatMap((amount) => (amount && "percent" in amount ? amount.percent : []));
  const tokens = given.flatMap((amount) => (amount && "tokens" in amount ? amount.tokens : []));
  if ([percents, tokens].some((values) => values.some((value, i) => value < (values[i - 1] ?? 0)))) {
    reject(["thresholds"], "must rise from headsUp through windDown to emergency");
  }
}

function checkProjectConfig(config: Config, reject: Reject): void {
  const onlyInOwnConfig = "is allowed only in your own config, not in a project's";
  for (const key of ["enabled", "notify", "check", "maxRotations", "compaction", "retentionDays"] as const)
    if (config[key] !== undefined) reject([key], onlyInOwnConfig);
  if (config.afterHandoff === "rotate") reject(["afterHandoff"], `"rotate" ${onlyInOwnConfig}`);
  const parts = config.handoff?.path?.split(/[\\/]/) ?? [];
  if (parts.some((part) => part === ".." || !/^[\p{L}\p{N}._@+ -]{1,80}$/u.test(part)) || parts.length > 8) {
    reject(["handoff", "path"], "must be a plain relative path inside the project");
  }
}

function applyConfig(base: Policy, config: Config, project = false): Policy {
  const set = [
    ...Object.keys(config),
    ...Object.keys(config.thresholds ?? {}).map((level) => `thresholds.${level}`),
    ...Object.keys(config.handoff ?? {}).map((key) => `handoff.${key}`),
  ];
  return {
    ...base,
    ...config,
    thresholds: { ...base.thresholds, ...amounts(config.thresholds) },
    budgets: { ...base.budgets, ...amounts(config.budgets) },
    nudges: { ...base.nudges, ...config.nudges },
    handoff: { ...base.handoff, ...config.handoff },
    record: { ...base.record, ...amounts(config.record) },
    workflow: { ...base.workflow, ...config.workflow },
    statusline: { ...base.statusline, ...config.statusline },
    fromProject: project ? set : base.fromProject.filter((key) => !set.includes(key)),
  };
}

function amounts(settings: Record<string, AmountSetting> = {}): Record<string, Amount> {
  return Object.fromEntries(
    Object.entries(settings).flatMap(([name, setting]) => {
      const amount = parseAmount(setting);
      return amount ? [[name, amount]] : [];
    }),
  );
}

/** Copies through JSON, which also drops keys that a program set to undefined. */
function jsonCopy(value: unknown): unknown {
  return JSON.parse(JSON.stringify(value ?? null));
}

function remove(from: unknown, [key, ...rest]: PropertyKey[]): void {
  if (typeof from !== "object" || from === null || key === undefined) return;
  if (rest.length) remove(Reflect.get(from, key), rest);
  else Reflect.deleteProperty(from, key);
}
