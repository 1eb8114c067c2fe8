import type { Engine } from "./api.ts";

const inFlight = { handled: 0, declined: 0 };
/** What the variable was last set to, and that write. */
let published = { value: undefined as string | undefined, done: Promise.resolve() as Promise<unknown> };

function publish($: Engine, value: string | undefined): Promise<unknown> {
  if (value !== published.value) {
    const write = () => $.env.set("CONTEXT_GUARDIAN_HANDLED", value);
    published = { value, done: published.done.then(write, write) };
  }
  return published.done;
}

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
  const wanted = () => (inFlight.handled && !inFlight.declined ? session : undefined);
  inFlight[kind]++;
  try {
    await publish($, wanted());
    return await others();
  } finally {
    inFlight[kind]--;
    // It is cleared after every event, since the mod may be switched off before the next. The step need not wait.
    publish($, wanted()).catch(() => {});
  }
}
