import { parse } from "dotenv";
import fs from "fs-extra";

/** A project may set these too, so nothing is taken that could make `doctor` run the project's code. */
const RELEVANT = /^(?:CONTEXT_GUARDIAN|CLAUDE|DISABLE)_/;

/** Those of a host's extra variables that bear on the guardian. */
export function relevantVariables(variables: Record<string, unknown>): Record<string, string> {
  const relevant = Object.entries(variables).filter(([name]) => RELEVANT.test(name));
  return Object.fromEntries(relevant.map(([name, value]) => [name, String(value)]));
}

/** What the first of these .env files that exists says. */
export function variablesIn(paths: string[]): Record<string, string> {
  const path = paths.find((each) => fs.existsSync(each) && fs.statSync(each).isFile());
  return path ? relevantVariables(parse(fs.readFileSync(path))) : {};
}
