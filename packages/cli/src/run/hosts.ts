import { oneLine } from "@context-guardian/core/internal";
import { type Headless, HOSTS } from "@context-guardian/hooks/internal";
import { installerNamed } from "../setup/installers.ts";
import { versionOf } from "../setup/shell.ts";

/** A host as one run uses it. */
export interface RunHost extends Headless {
  name: string;
  /** The user's arguments for it. */
  args: string[];
  /** When its usage limit ends. In the past if it has none. */
  limitedUntil: number;
}

/** The first host, and the one to fall back on if there is one. */
export type RunHosts = [RunHost, ...RunHost[]];

/** The names that `--host` and `--fallback` take. The first is the default. */
export const HEADLESS_HOSTS: string[] = HOSTS.flatMap(({ name, headless }) => (headless ? name : []));

export function titleOfHost(name: string): string {
  return HOSTS.find((host) => host.name === name)?.headless?.title ?? name;
}

/**
 * Checks now what would otherwise fail in the middle of the night.
 * @param args What followed "--". With a fallback, what follows a second "--" is for that host.
 */
export async function prepareHosts(
  { host, fallback, maxCost }: { host: string; fallback?: string; maxCost?: number },
  args: string[],
): Promise<RunHosts> {
  if (fallback === host) throw new Error("--fallback must name another host than --host.");
  const split = args.includes("--") ? args.indexOf("--") : args.length;
  if (!fallback && split < args.length)
    throw new Error('A second "--" starts the arguments for the host of --fallback, but none is given.');
  const first = hostNamed(host, args.slice(0, split));
  const others = fallback ? [hostNamed(fallback, args.slice(split + 1))] : [];
  for (const { title, reportsCost } of [first, ...others]) {
    if (maxCost && !reportsCost)
      throw new Error(`${title} reports no cost, so --max-cost cannot be kept to. Use --max-contexts.`);
  }
  for (const { command } of others) versionOf(command);
  for (const { name, args } of [first, ...others]) await installerNamed(name).requireHooks?.(args);
  return [first, ...others];
}

function hostNamed(name: string, args: string[]): RunHost {
  const headless = HOSTS.find((host) => host.name === name)?.headless;
  if (!headless) throw new Error(`run cannot drive ${name}.`);
  const flags = args.map((arg) => arg.split("=", 1)[0]);
  for (const [why, refused] of Object.entries(headless.refusedFlags)) {
    const flag = refused.find((each) => flags.includes(each));
    if (flag) throw new Error(`${flag} cannot be passed to ${headless.title}: ${why}.`);
  }
  if (args[0] !== undefined && !args[0].startsWith("-"))
    throw new Error(
      `"${oneLine(args[0], 1000)}" is not a flag of ${headless.title}. The task goes before "--".`,
    );
  return { ...headless, name, args, limitedUntil: 0 };
}

/** The first host that has no usage limit now, or else the one whose limit ends first. */
export function bestHost(hosts: RunHosts): RunHost {
  const now = Date.now();
  return hosts.reduce((best, host) => (Math.max(now, host.limitedUntil) < best.limitedUntil ? host : best));
}
