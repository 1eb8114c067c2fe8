import { nodeSystem } from "../runtime/node/system.ts";
import { runStatusline } from "./run.ts";

const system = nodeSystem();
const [command, ...args] = process.argv.slice(2);

// A render starts this same bundle again, detached, to refresh its cache.
const work =
  command === "refresh"
    ? import("../cold.ts").then((cold) => cold.refreshFacts(system, args[0] ?? ""))
    : runStatusline(system, args);
work.catch(system.log);
