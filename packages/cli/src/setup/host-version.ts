import { attempt, type Finding, fail, ok } from "./finding.ts";
import { versionOf } from "./shell.ts";

/** A host's program, and the oldest version of it that was seen to remind, save and restore. */
export interface HostProgram {
  title: string;
  command: string;
  leastVersion: string;
  /** What the user runs to get a later one. */
  update: string;
}

/** A build that prints no version number is given the benefit of the doubt. */
export function isOlder(version: string, than: string): boolean {
  return /^\d+\.\d+/.test(version) && version.localeCompare(than, "en", { numeric: true }) < 0;
}

/** The version on PATH. Throws if it is too old, so that `install` changes nothing. */
export function supportedVersion(host: HostProgram): string {
  const version = versionOf(host.command);
  if (!isOlder(version, host.leastVersion)) return version;
  throw new Error(`${host.title} ${tooOld(host, version)}. Run: ${host.update}`);
}

/** @param checkSupported Replaces the plain "ok" for a version that is recent enough. */
export function checkHostVersion(
  host: HostProgram,
  checkSupported: (version: string) => Finding = (version) => ok(host.title, version),
): Promise<Finding[]> {
  const { title, command, leastVersion, update } = host;
  return attempt(title, `Install ${title}, and put \`${command}\` on PATH.`, () => {
    const version = versionOf(command);
    return isOlder(version, leastVersion)
      ? fail(title, tooOld(host, version), `Run: ${update}`)
      : checkSupported(version);
  });
}

function tooOld({ leastVersion }: HostProgram, version: string): string {
  return `${version} is too old to be guarded: ${leastVersion} or later is needed`;
}
