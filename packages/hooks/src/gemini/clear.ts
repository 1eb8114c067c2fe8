import type { Words } from "@context-guardian/core/internal";
import { predecessorOf } from "../chores/sessions.ts";
import { succeed } from "../chores/succession.ts";
import { contextOf, type Guarded } from "../guard/context.ts";

/** What a session's first prompt gets from the session before it in the same process, if /clear ended that. */
export async function afterGeminiClear(guarded: Guarded): Promise<Words> {
  const previous = await predecessorOf(guarded.system, guarded.session);
  if (previous?.ended?.reason !== "clear" || previous.project !== guarded.session.project) return {};
  return succeed(await contextOf(guarded.system, previous), guarded, "clear");
}
