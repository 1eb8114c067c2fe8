import { type Checkpoint, openCheckpoint } from "@context-guardian/core/internal";
import { systemOf } from "../../health/spare-folder.ts";
import type { System } from "../../runtime/system.ts";
import { stateStore } from "../../stores/file.ts";
import { contextKey } from "../../stores/paths.ts";

/** The main agent's checkpoint as it was last stored. Undefined if it cannot be read. */
export async function storedCheckpoint(system: System, session: string): Promise<Checkpoint | undefined> {
  try {
    return openCheckpoint(
      await stateStore(await systemOf(system, session)).read(contextKey(session), "checkpoint"),
    );
  } catch {
    return undefined;
  }
}
