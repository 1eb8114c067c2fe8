import { mergeMessages } from "@context-guardian/core/internal";
import type { System } from "../runtime/system.ts";
import type { AgentContext, Host, Warning } from "../state/context.ts";
import { openContext, readContext } from "../state/open-context.ts";
import { isStateUnwritable, moveBackFromSpare, moveToSpare } from "../state/spare-folder.ts";
import { eventFailed, partFailed, stateMoved, stateNotKept } from "./failures.ts";
import type { HostEvent, Outcome, Parsed } from "./host.ts";
import { restoreAfterReset } from "./restore.ts";
import { warningsOf, warnOnce } from "./warnings.ts";

type Handler = (context: AgentContext) => Promise<Outcome>;

interface Attempt {
  outcome?: Outcome;
  warnings: Warning[];
}

/** Every host shows the user what we answer to these events. */
const SHOWN_TO_USER: Array<HostEvent["type"]> = [
  "sessionStarted",
  "prompt",
  "step",
  "stopping",
  "compactionProposed",
  "compacted",
];

/**
 * Opens an event's context and runs `handle` on it. Nothing is thrown: a failure is logged and worked around as
 * far as possible, and the user is told once. Undefined if the guardian is switched off.
 */
export async function runSafely(
  system: System,
  host: Host,
  parsed: Parsed<unknown>,
  handle: Handler,
): Promise<Outcome | undefined> {
  const { address, event } = parsed;
  if (event.type === "sessionStarted") await moveBackFromSpare(system).catch(system.log);
  const { outcome, warnings } = await attempt(system, host, parsed, handle);
  if (!SHOWN_TO_USER.includes(event.type) || !warnings.length) return outcome;
  const mayRepeat = event.type !== "step" && event.type !== "stopping";
  const toUser = await warnOnce(system, address.session, warnings, mayRepeat);
  return { ...outcome, ...mergeMessages(outcome, { toUser }) };
}

async function attempt(
  system: System,
  host: Host,
  parsed: Parsed<unknown>,
  handle: Handler,
): Promise<Attempt> {
  const { session } = parsed.address;
  try {
    return await attemptOnce(system, host, parsed, handle);
  } catch (error) {
    await system.log(error);
    if (!(await isStateUnwritable(system, session, error))) return { warnings: [eventFailed(error)] };
    return (await moveToSpare(system, session))
      ? attempt(system, host, parsed, handle)
      : withoutWriting(system, host, parsed);
  }
}

async function attemptOnce(
  system: System,
  host: Host,
  { address }: Parsed<unknown>,
  handle: Handler,
): Promise<Attempt> {
  const logged: Warning[] = [];
  const log: System["log"] = (error) => {
    logged.push(partFailed(error));
    return system.log(error);
  };
  const context = await openContext({ ...system, log }, host, address);
  if (!context.policy.enabled) return { warnings: [] };
  const outcome = await handle(context);
  return {
    outcome,
    warnings: [...stateMoved(context.system), ...warningsOf(context), ...logged.slice(0, 1)],
  };
}

/** With nowhere to write, no handoff can be asked for. The prompts can still be restored from the transcript. */
async function withoutWriting(
  system: System,
  host: Host,
  { address, event, room }: Parsed<unknown>,
): Promise<Attempt> {
  const context = await readContext(system, host, address).catch(system.log);
  if (context?.policy.enabled === false) return { warnings: [] };
  const outcome =
    context && event.type === "compacted"
      ? await restoreAfterReset(context, "compaction", room).catch(system.log)
      : undefined;
  return { outcome, warnings: [stateNotKept(system)] };
}
