import type { Engine } from "./api.ts";

const inFlight = { handled: 0, declined: 0 };

/**
 * Runs the other hooks for an event, with our command hook told to skip it if the mod has `handled` it.
 * A subagent's event can overlap its parent's, and there is one variable between them. So it is set only while
 * all events in flight are handled; a command hook that then runs needlessly finds a tool step already answered.
 */
export async function runOthers<Result>(
  $: Engine,
  session: string,
  handled: boolean,
  others: () => Promise<Result>,
): Promise<Result> {
  const kind = handled ? "handled" : "declined";
  const publish = () =>
    $.env.set("CONTEXT_GUARDIAN_HANDLED", inFlight.handled && !inFlight.declined ? session : undefined);
  inFlight[kind]++;
  try {
    await publish();
    return await others();
  } finally {
    inFlight[kind]--;
    await publish();
  }
}
