import { nodeSystem } from "../../../state/node-system.ts";
import { runStatusline } from "./run.ts";

const system = nodeSystem();
runStatusline(system, process.argv.slice(3)).catch(system.log);
