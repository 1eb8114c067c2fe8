import { connectOpencode, opencode, openOpencode } from "../rig/opencode.ts";
import { connectPi, openPi, pi } from "../rig/pi.ts";

/** The hosts that run the guardian as a plugin in their own process. The same journeys are made on both. */
export const IN_PROCESS_HOSTS = [
  { name: "opencode", limit: 168_000, connect: connectOpencode, run: opencode, open: openOpencode },
  { name: "pi", limit: 183_616, connect: connectPi, run: pi, open: openPi },
] as const;
