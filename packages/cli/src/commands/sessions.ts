import { setTimeout as sleep } from "node:timers/promises";
import {
  type Extent,
  findProject,
  HOSTS,
  nodeSystem,
  type Overview,
  overviewOf,
  sessionsOf,
  sessionsOfRepository,
  stampOfTasks,
} from "@context-guardian/hooks/internal";
import { type Command, InvalidArgumentError } from "commander";
import { command, hostOption, printableFields, printJson, reportMistakes } from "../options.ts";
import { terminalCanvas } from "../terminal.ts";

interface Options {
  all?: boolean;
  host?: string;
  limit?: number;
  json?: boolean;
  watch?: boolean;
}

/** The table has every task of the last two days, and older ones up to this many rows. */
const DEFAULT_EXTENT = { rows: 20, milliseconds: 48 * 60 * 60_000 };
const WATCH_INTERVAL = 1000;
/** With many sessions, the pause between two refreshes is this many times as long as one takes. */
const PAUSE_FACTOR = 4;
/** While nothing changes, only the ages do. The list is then refreshed after this long, or this many times its cost. */
const IDLE = { milliseconds: 30_000, factor: 300 };

export function sessions(): Command {
  return command("sessions", "List this repository's tasks, with their state, fill and cost", [
    "context-guardian sessions",
    "context-guardian sessions --all --watch",
    `context-guardian sessions --json | jq '.[] | select(.state == "blocked")'`,
  ])
    .option("--all", "list the tasks of every project")
    .addOption(hostOption("list only this host's tasks"))
    .option("--limit <count>", "list this many tasks, and any older ones that still run", parseLimit)
    .option("--json", "print JSON")
    .option("--watch", "keep the list up to date until Ctrl-C")
    .action(async (options: Options) => {
      if (options.watch) return watch(options);
      const overview = await readOverview(options);
      if (options.json) printJson(overview.rows);
      else console.log(await describe(overview, options));
      reportMistakes(overview.failures);
    });
}

function parseLimit(value: string): number {
  if (!/^[1-9]\d*$/.test(value)) throw new InvalidArgumentError("It must be a whole number, 1 or more.");
  return Number(value);
}

async function readOverview(options: Options): Promise<Overview> {
  const system = nodeSystem();
  const project = await findProject(system, process.cwd());
  const stored = await (options.all ? sessionsOf(system) : sessionsOfRepository(system, { project }));
  const chosen = stored.filter(({ host }) => host === (options.host ?? host));
  return overviewOf(system, HOSTS, chosen, extentOf(options));
}

function extentOf({ limit, json }: Options): Extent | undefined {
  if (limit) return { limit, since: Infinity };
  return json ? undefined : { limit: DEFAULT_EXTENT.rows, since: Date.now() - DEFAULT_EXTENT.milliseconds };
}

async function describe(overview: Overview, { all }: Options, height?: number): Promise<string> {
  if (!overview.rows.length)
    return all
      ? "There are no sessions."
      : "There are no sessions in this repository. --all lists every project's.";
  // Measuring text loads Intl, which the other commands should not wait for.
  const { tableOf } = await import("../sessions/table.ts");
  return tableOf(overview, terminalCanvas(Infinity), height).join("\n");
}

/** Prints the list each time that it changes: in place on a terminal, and as one line with --json. */
async function watch(options: Options): Promise<never> {
  const system = nodeSystem();
  for (let [shown, before] = ["", ""]; ; ) {
    const started = performance.now();
    const overview = await readOverview(options);
    // The last line of the terminal is left to the cursor.
    const height = process.stdout.rows ? process.stdout.rows - 1 : undefined;
    const text = options.json
      ? JSON.stringify(overview.rows, printableFields)
      : await describe(overview, options, height);
    if (text !== shown) {
      if (!options.json) console.clear();
      console.log(text);
      reportMistakes(overview.failures);
    }
    shown = text;
    const took = performance.now() - started;
    const deadline = performance.now() + Math.max(IDLE.milliseconds, took * IDLE.factor);
    // Only a list that was read between two equal stamps is known to be up to date.
    const stamp = await stampOfTasks(system, HOSTS, overview.rows);
    const hasChanged = stamp !== before;
    before = stamp;
    await sleep(Math.max(WATCH_INTERVAL, took * PAUSE_FACTOR));
    while (
      !hasChanged &&
      performance.now() < deadline &&
      (await stampOfTasks(system, HOSTS, overview.rows)) === stamp
    )
      await sleep(WATCH_INTERVAL);
  }
}
