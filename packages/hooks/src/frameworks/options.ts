import type { Guardian, GuardianOptions, Status } from "@context-guardian/core";
import { createHostGuardian, type HostGuardian } from "@context-guardian/core/internal";
import { maskSecrets } from "../secrets/mask.ts";

/** For a framework that does not know its model's window. */
export interface WindowOptions extends Omit<GuardianOptions, "limit"> {
  /** The model's context window, in tokens. */
  window: number;
  /** The count at which the conversation is reset. Default: 90% of the window, which leaves room to answer. */
  limit?: number;
}

/** What every adapter offers beside its framework's hook. */
export type Conversations = Pick<Guardian, "status" | "forget">;

/** A guardian, and the mask for what an adapter adds to its record. */
export type Embedded = HostGuardian & Required<Pick<GuardianOptions, "mask">>;

export function openGuardian(
  { mask = maskSecrets, ...options }: GuardianOptions,
  maxRotations = Infinity,
): Embedded {
  return { ...createHostGuardian({ ...options, mask }, maxRotations), mask };
}

export function guardianForWindow(options: WindowOptions): Embedded {
  const window = options?.window;
  if (!Number.isInteger(window) || window < 2000) {
    throw new TypeError(
      'context-guardian: "window" must be the model\'s context window in tokens, such as 200000. The framework does not report it.',
    );
  }
  const { limit = Math.floor(window * 0.9) } = options;
  if (limit > window) throw new TypeError('context-guardian: "limit" must not be above "window"');
  return openGuardian({ ...options, limit });
}

export function isUnknown({ tokens, resets }: Status): boolean {
  return tokens === 0 && resets === 0;
}
