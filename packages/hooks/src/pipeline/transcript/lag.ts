import { couldMatter, type Reading } from "@context-guardian/core/internal";
import type { AgentContext } from "../../state/context.ts";

const WAIT = { poll: 15, patience: 450 };
/** The transcript can be one response behind. This share of the limit is allowed for what that could add. */
export const UNSEEN_SHARE: number = 1 / 3;

/** Whether a response that the transcript still lacks could change what is said. */
export function couldLagMatter({ snapshot, policy }: AgentContext, reading: Reading): boolean {
  return couldMatter(snapshot, reading, reading.limit * UNSEEN_SHARE, policy);
}

/** Measures again and again while `shouldWait`, for a short time at most. */
export async function measureWithRetries<Measure>(
  { system }: AgentContext,
  measureNow: () => Promise<Measure>,
  shouldWait: (measured: Measure) => boolean | Promise<boolean>,
  patience: number = WAIT.patience,
): Promise<Measure> {
  for (let waited = 0; ; waited += WAIT.poll) {
    const measured = await measureNow();
    if (waited >= patience || !(await shouldWait(measured))) return measured;
    await system.sleep(WAIT.poll);
  }
}
