import { readFileSync } from "node:fs";
import { LEAST_NODE } from "@context-guardian/hooks/internal";

export function isNodeTooOld(): boolean {
  return Number.parseInt(process.versions.node, 10) < LEAST_NODE;
}

/** Says that this Node is too old, in the form that the caller shows to the user, and does nothing else. */
export function refuseOldNode(command: string | undefined): void {
  const cause = `Node ${LEAST_NODE} or later is needed, and ${process.execPath} is ${process.versions.node}.`;
  if (command === "statusline") {
    console.log(`context-guardian: ${cause}`);
  } else if (command !== "hook") {
    console.error(`context-guardian: ${cause}`);
    process.exitCode = 1;
  } else if (isSessionOpening()) {
    const fix = "Put a later one first on the PATH that the host starts with.";
    const systemMessage = `[context-guardian] This session is not guarded: ${cause} ${fix}`;
    console.log(JSON.stringify({ systemMessage }));
  }
}

function isSessionOpening(): boolean {
  try {
    const { hook_event_name, source } = JSON.parse(readFileSync(0, "utf8"));
    return hook_event_name === "SessionStart" && source !== "compact";
  } catch {
    return false;
  }
}
