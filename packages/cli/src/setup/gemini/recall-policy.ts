import { dirname } from "node:path";
import { RECALL_TOOL } from "@context-guardian/core/internal";
import fs from "fs-extra";
import { writeText } from "../../write.ts";
import { type Finding, ok, warn } from "../finding.ts";
import type { Step } from "../installer.ts";
import { removeIfEmpty } from "../plugin-copy.ts";
import { EXTENSION, policyPath } from "./places.ts";

// Gemini CLI asks before each call of an MCP tool, and does not offer the tool when headless. Only the user's own
// policy can allow it, so `install` asks them for this one rule. At the lowest priority, any rule of theirs wins.
const POLICY = `# Written by \`context-guardian install\`, and deleted by \`context-guardian uninstall\`.
[[rule]]
mcpName = "${EXTENSION}"
toolName = "${RECALL_TOOL.name}"
decision = "allow"
priority = 0
`;

export function allowRecall(): Step[] {
  // The user may have changed the rule.
  if (fs.existsSync(policyPath())) return [];
  const says = `let the agent search this repository's sessions with the recall tool, without asking you, by a rule in ${policyPath()}`;
  return [{ says, run: async () => writeText(policyPath(), POLICY) }];
}

export function removeRecallPolicy(): Step[] {
  const run = async () => {
    await fs.remove(policyPath());
    await removeIfEmpty(dirname(policyPath()));
  };
  return fs.existsSync(policyPath()) ? [{ says: `delete ${policyPath()}`, run }] : [];
}

export function checkRecallPolicy(reinstall: string): Finding {
  return fs.existsSync(policyPath())
    ? ok("Recall", `has a rule in ${policyPath()}`)
    : warn(
        "Recall",
        "Gemini CLI will ask before each search, and not offer the tool when headless",
        reinstall,
      );
}
