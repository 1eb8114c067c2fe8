import { mergeMessages } from "@context-guardian/core/internal";
import { eventFailed, partFailed, stateMoved, stateNotKept } from "../health/failures.ts";
import { isStateUnwritable, moveBackFromSpare, moveToSpare, spareInUse } from "../health/spare-folder.ts";
import { warningsOf, warnOnce } from "../health/warnings.ts";
import type { System } from "../runtime/system.ts";
import type { AgentContext, Host, Warning } from "../sessions/context.ts";
import { openContext, readContext } from "../sessions/open-context.ts";
import type { HostEvent, Outcome, Parsed } from "./host.ts";
import { reset } from "./restore.ts";

type Handler = (context: AgentContext) => Promise<Outcome>;

interface Attempt {
  /** Where the session's state is kept. */
  system: System;
  outcome?: Outcome;
  warnings: Warning[];
}

/** Every host shows the user what we answer to these events. */
const SHOWN_TO_USER: Array<HostEvent["type"]> = ["sessionStarted", "prompt", "step", "stopping", "compacted"];

/**
 * Opens an event's context and runs `handle` on it. Nothing is thrown: a failure is logged and worked around as
 * far as possible, and the user is told once. Undefined if the guardian is switched off.
 */
export async function runSafely(
  home: System,
  host: Host,
  parsed: Parsed<unknown>,
  handle: Handler,
): Promise<Outcome | undefined> {
  const { address, event } = parsed;
  if (event.type === "sessionStarted") await moveBackFromSpare(home).catch(home.log);
  const { system, outcome, warnings } = await attempt(home, host, parsed, handle);
  if (!SHOWN_TO_USER.includes(event.type) || !warnings.length) return outcome;
  const mayRepeat = event.type !== "step" && event.type !== "stopping";
  const toUser = await warnOnce(system, address.session, warnings, mayRepeat);
  return { ...outcome, ...mergeMessages(outcome, { toUser }) };
}

async function attempt(home: System, host: Host, parsed: Parsed<unknown>, handle: Handler): Promise<Attempt> {
  const { session } = parsed.address;
  let spare = await spareInUse(home, session);
  if (!spare) {
    try {
      return await attemptIn(home, host, parsed, handle);
    } catch (error) {
      await home.log(error);
      if (!(await isStateUnwritable(home, session, error)))
        return { system: home, warnings: [eventFailed(error)] };
      spare = await moveToSpare(home, session);
      if (!spare) return withoutWriting(home, host, parsed);
    }
  }
  try {
    return await attemptIn(spare, host, parsed, handle, [stateMoved(home, spare)]);
  } catch (error) {
    await home.log(error);
    if (await isStateUnwritable(spare, session, error)) return withoutWriting(spare, host, parsed, home);
    return { system: spare, warnings: [eventFailed(error)] };
  }
}

async function attemptIn(
  system: System,
  host: Host,
  { address }: Parsed<unknown>,
  handle: Handler,
  known: Warning[] = [],
): Promise<Attempt> {
  const logged: Warning[] = [];
  const log: System["log"] = (error) => {
    logged.push(partFailed(error));
    return system.log(error);
  };
  const context = await openContext({ ...system, log }, host, address);
  if (!context.policy.enabled) return { system, warnings: [] };
  const outcome = await handle(context);
  return { system, outcome, warnings: [...known, ...warningsOf(context), ...logged.slice(0, 1)] };
}

/** With nowhere to write, no handoff can be asked for. The prompts can still be restored from the transcript. */
async function withoutWriting(
  system: System,
  host: Host,
  { address, event, room }: Parsed<unknown>,
  home: System = system,
): Promise<Attempt> {
  const context = await readContext(system, host, address).catch(system.log);
  if (context?.policy.enabled === false) return { system, warnings: [] };
  const outcome =
    context && event.type === "compacted"
      ? await reset(context, "compaction", room).catch(system.log)
      : undefined;
  return { system, outcome, warnings: [stateNotKept(home)] };
}
