import type { Host } from "../pipeline/host.ts";
import { forEachRow } from "../transcript/lines.ts";
import { claudeCode } from "./claude-code/host.ts";
import { codex } from "./codex/host.ts";
import { gemini } from "./gemini/host.ts";

export const HOSTS: Host[] = [claudeCode, codex, gemini];

export function hostNamed(name: string): Host {
  const host = HOSTS.find((each) => each.name === name);
  if (!host) throw new Error(`Unknown host "${name}"; known: ${HOSTS.map((each) => each.name).join(", ")}`);
  return host;
}

/** The host that wrote a transcript, told by its first rows. */
export function hostOfTranscript(path: string): Host | undefined {
  let found: Host | undefined;
  forEachRow(path, 0, (row) => {
    found = HOSTS.find((host) => host.recognises(row));
    return found ? "stop" : undefined;
  });
  return found;
}
