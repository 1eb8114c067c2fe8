import { type Guardian, type GuardianOptions, memoryStore } from "@context-guardian/core";
import { createHostGuardian, type HostGuardian } from "@context-guardian/core/internal";
import { maskSecrets } from "../runtime/secrets/mask.ts";

/** For a framework that does not know its model's window. */
export interface WindowOptions extends Omit<GuardianOptions, "limit"> {
  /** The model's context window, in tokens. */
  window: number;
  /** The count at which the conversation is reset. Default: 90% of the window, which leaves room to answer. */
  limit?: number;
}

/** What every adapter offers beside its framework's hook. */
export type Conversations = Pick<
  Guardian,
  "status" | "recall" | "pin" | "forgetEntry" | "forgetText" | "forget"
>;

/** A guardian, with the store and the limit that it uses. */
export type AdapterGuardian = HostGuardian & Required<Pick<GuardianOptions, "store" | "limit">>;

export function createAdapterGuardian(
  { store = memoryStore(), mask = maskSecrets, recallTool = "recall", ...options }: GuardianOptions,
  maxRotations = Infinity,
): AdapterGuardian {
  return {
    ...createHostGuardian({ ...options, store, mask, recallTool }, { maxRotations }),
    store,
    limit: options.limit,
  };
}

export function guardianForWindow(options: WindowOptions): AdapterGuardian {
  const window = options?.window;
  if (!Number.isInteger(window) || window < 2000) {
    throw new TypeError(
      'context-guardian: "window" must be the model\'s context window in tokens, such as 200000. The framework does not report it.',
    );
  }
  const { limit = Math.floor(window * 0.9) } = options;
  if (limit > window) throw new TypeError('context-guardian: "limit" must not be above "window"');
  return createAdapterGuardian({ ...options, limit });
}

export function conversationsOf({
  status,
  recall,
  pin,
  forgetEntry,
  forgetText,
  forget,
}: Guardian): Conversations {
  return { status, recall, pin, forgetEntry, forgetText, forget };
}
