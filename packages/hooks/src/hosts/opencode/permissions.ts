import { relative } from "node:path";
import { type Client, dataOf, type Rule, type SessionInfo } from "./api.ts";

/** A prompt's `tools` option, which opencode puts in place of all the session's rules. */
export type Tools = Record<string, boolean>;

/** What opencode is about to ask the user. */
export interface Asked {
  permission?: string;
  patterns?: string[];
}

/** Lets one session read its own folder of ours and write its handoffs there, in plan mode too. */
export function rulesFor(dir: string, worktree: string, readOnly: boolean): Rule[] {
  const read: Rule = { permission: "external_directory", pattern: `${dir}/*`, action: "allow" };
  const write: Rule = {
    permission: "edit",
    pattern: relative(worktree, `${dir}/handoff-*.md`),
    action: "allow",
  };
  // One allowed file would bring back the edit tools that opencode hides from a read-only agent.
  return readOnly ? [read] : [read, write];
}

/** Whether one of our rules covers all that is asked. Its `*` stands for part of a name, never for a path. */
export function isCovered(rules: Rule[], { permission, patterns = [] }: Asked): boolean {
  const pattern = rules.find((rule) => rule.permission === permission)?.pattern;
  if (!pattern || !patterns.length) return false;
  const star = pattern.lastIndexOf("*");
  const [start, end] = [pattern.slice(0, star), pattern.slice(star + 1)];
  return patterns.every(
    (asked) => asked.startsWith(start) && asked.endsWith(end) && !/[\\/]/.test(asked.slice(star)),
  );
}

/** Whether opencode hides the edit tools: from a subagent such as `explore`, or at the caller's wish. */
export async function isReadOnly(client: Client, info: SessionInfo, tools: Tools = {}): Promise<boolean> {
  const agents = info.parentID ? await dataOf(client.app.agents()) : [];
  const given = Object.entries(tools).map(
    ([permission, isOn]): Rule => ({ permission, pattern: "*", action: isOn ? "allow" : "deny" }),
  );
  const last = [
    ...(agents.find(({ name }) => name === info.agent)?.permission ?? []),
    ...(given.length ? given : (info.permission ?? [])),
  ].findLast(({ permission }) => permission === "edit" || permission === "*");
  return last?.pattern === "*" && last.action === "deny";
}
