import type { HostProgram } from "../host-version.ts";

export const CLAUDE_CODE: HostProgram = {
  title: "Claude Code",
  command: "claude",
  // Earlier versions do not let us approve the handoff's write, and before 2.1.118 they load none of our hooks.
  leastVersion: "2.1.176",
  update: "claude update",
};
