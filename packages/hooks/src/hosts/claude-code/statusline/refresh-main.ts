import { nodeSystem } from "../../../state/node-system.ts";
import { refreshFacts } from "./refresh.ts";

// A render starts this, detached, with the session's id.
const system = nodeSystem();
refreshFacts(system, process.argv[2] ?? "").catch(system.log);
