import type { JournalHead } from "@context-guardian/core/internal";
import * as z from "zod/mini";
import type { System } from "../runtime/system.ts";
import { jsonFile } from "./files.ts";
import { sessionPath, systemOf } from "./folder.ts";
import type { Session } from "./session.ts";

/** Apart from `session.json`, since any change to that file makes the next tool step start Node. */
async function costFile(system: System, id: string) {
  const schema = () => z.object({ version: z.literal(1), dollars: z.number() });
  return jsonFile(system, sessionPath(await systemOf(system, id), id, "cost.json"), schema);
}

/** Stores what the host says that a session has cost so far, in US dollars. A host may forget, so it never falls. */
export async function saveCost(system: System, id: string, dollars: number): Promise<void> {
  const file = await costFile(system, id);
  if (dollars > ((await file.read())?.dollars ?? 0))
    await file.change(() => ({ version: 1 as const, dollars }));
}

/** In US dollars: by `run`, the statusline or the host's own prices, whichever knows of most. Undefined if none does. */
export async function costOf(
  system: System,
  { id, run }: Session,
  checkpoint: JournalHead | undefined,
): Promise<number | undefined> {
  const told = (await (await costFile(system, id)).read())?.dollars;
  return Math.max(told ?? 0, run?.cost ?? 0, checkpoint?.cost ?? 0) || undefined;
}
