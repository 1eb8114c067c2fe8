import { PROJECT_RECALL_TOOL } from "@context-guardian/core/internal";
import { readingFrom } from "../../pipeline/transcript/files.ts";
import type { Host } from "../../state/context.ts";
import { findCaller } from "./caller.ts";
import { measure, transcriptOf } from "./measure.ts";
import { past } from "./past.ts";
import { codexFormat, isCodexRow } from "./rows/index.ts";

export const codex: Host = {
  name: "codex",
  variables: { session: "CODEX_SESSION_ID", agentShell: ["CODEX_THREAD_ID"] },
  abilities: {
    // Past about 10,000 bytes Codex cuts the middle out, unless the handler's settings say otherwise.
    room: 9500,
    writesTo: "project",
    rotates: "external",
    addsContextAtStart: true,
    // Codex lists only the server in a request, so the model must be told the tool's full name.
    recall: "the tool mcp__context_guardian__recall",
    launcher: "codex",
  },
  measure,
  mcp: { tool: PROJECT_RECALL_TOOL, findCaller },
  past,
  ...readingFrom({ recognises: isCodexRow, format: () => codexFormat, pathOf: transcriptOf }),
};
