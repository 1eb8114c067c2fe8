import { tokensOf } from "../policy/policy.ts";
import type { Effect } from "./events.ts";
import type { Context } from "./rules.ts";

/** Notes that are said once each and change no state. Marks them as said in `context`. */
export function notices(context: Context, now: number): Effect[] {
  const { policy, skill } = context;
  const effects: Effect[] = [];

  const amount =
    skill && !skill.noted && Object.hasOwn(policy.budgets, skill.name) && policy.budgets[skill.name];
  const budget = amount && tokensOf(amount, context.limit);
  if (budget && context.tokens - skill.from > budget) {
    context.skill = { ...skill, noted: true };
    effects.push({ type: "overBudget", skill: skill.name, budget });
  }

  if (policy.nudges.when === "always" || (policy.nudges.when === "uncounted" && context.used === null)) {
    const reached = { prompts: context.prompts, minutes: (now - (context.startedAt ?? now)) / 60_000 };
    for (const unit of ["prompts", "minutes"] as const) {
      const passed = policy.nudges[unit].filter(
        (mark) => reached[unit] >= mark && !context.nudged.includes(`${mark} ${unit}`),
      );
      if (!passed.length) continue;
      context.nudged = [...context.nudged, ...passed.map((mark) => `${mark} ${unit}`)];
      effects.push({ type: "nudge", unit, mark: Math.max(...passed) });
    }
  }
  return effects;
}
