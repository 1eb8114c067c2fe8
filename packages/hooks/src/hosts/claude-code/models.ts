// What Claude Code concludes from a model's name, as seen on 2.1.358. It looks for a known name anywhere in the
// id, so `us.anthropic.claude-sonnet-4-6-v1:0` is known, and a gateway's alias or a Bedrock ARN is not.

const KNOWN = /claude-(?:(?:opus|sonnet|haiku|fable|mythos)-)?\d/;
const LARGE_BY_DEFAULT = /claude-(?:opus-4-[7-9]|(?:opus|sonnet|haiku|fable|mythos)-[5-9])/;
const STANDARD_BY_COUNT = /claude-(?:opus|sonnet)-4-6/;
const LARGE_SUFFIX = /\[1m\]/i;

export const isKnownModel = (model: string): boolean => KNOWN.test(model);

/** Whether the model has a window of 1M tokens without being asked for it. */
export const isLargeByDefault = (model: string): boolean => LARGE_BY_DEFAULT.test(model);

/** Whether the user has asked for the 1M window, as in `claude-sonnet-4-6[1m]`. */
export const hasLargeSuffix = (model: string): boolean => LARGE_SUFFIX.test(model);

/** Whether the host compacts this model at a count while it has the standard window. */
export const compactsStandardByCount = (model: string): boolean => STANDARD_BY_COUNT.test(model);

/**
 * The key of `modelSettings` that applies to a model. The host compares the known names within the two. A family
 * such as `opus` stands for its latest model, which we cannot tell from the others, so it is applied to all.
 */
export function settingsKeyFor(model: string, keys: string[]): string | undefined {
  const nameIn = (id: string) =>
    /claude-[a-z]+-\d+(?:-\d{1,2}\b)?/.exec(id)?.[0] ?? id.replace(LARGE_SUFFIX, "");
  const name = nameIn(model);
  return (
    keys.find((key) => nameIn(key) === name) ??
    keys.find((key) => nameIn(key) === /^claude-([a-z]+)/.exec(name)?.[1])
  );
}
