import { oneLine } from "@context-guardian/core/internal";
import type { System } from "../runtime/system.ts";
import type { Warning } from "../state/context.ts";
import { rootOf, stateDir } from "../state/folder.ts";

// What the user is told when a hook fails.

const NOT_KEPT = "state not kept";
const RUN_DOCTOR = "Run `context-guardian doctor` to see how to mend it.";
const MEND_FOLDER = "Free some space or make it writable, or set CONTEXT_GUARDIAN_HOME to another folder.";

function causeOf(error: unknown): string {
  return oneLine(error instanceof Error ? error.message : String(error), 300).replace(/\.$/, "");
}

export function eventFailed(error: unknown): Warning {
  return {
    topic: "event failed",
    text: `A hook failed, so this session may not be guarded: ${causeOf(error)}. ${RUN_DOCTOR}`,
  };
}

/** For a failure that was logged while the rest of the event went on. */
export function partFailed(error: unknown): Warning {
  return {
    topic: "part failed",
    coveredBy: NOT_KEPT,
    text: `Part of a hook's work failed, so what is restored may be incomplete: ${causeOf(error)}. ${RUN_DOCTOR}`,
  };
}

export function stateMoved(system: System): Warning[] {
  return system.inSpareFolder
    ? [
        {
          topic: "state moved",
          text: `The state folder ${stateDir(system)} is full or cannot be written. This session is still guarded, from the temporary folder ${rootOf(system)}. ${MEND_FOLDER}`,
        },
      ]
    : [];
}

export function stateNotKept(system: System): Warning {
  return {
    topic: NOT_KEPT,
    text: `The state folder ${stateDir(system)} is full or cannot be written, and so is the temporary folder. The agent will not be reminded to save a handoff. ${MEND_FOLDER}`,
  };
}
