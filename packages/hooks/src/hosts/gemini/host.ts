import { RECALL_TOOL } from "@context-guardian/core/internal";
import { readingFrom } from "../../pipeline/transcript/files.ts";
import type { Host } from "../../state/context.ts";
import { findCaller } from "./caller.ts";
import { measure } from "./measure.ts";
import { past } from "./past.ts";
import { geminiFormat, isGeminiRow } from "./rows/index.ts";

/** Gemini CLI sends the tool with every request, and adds a long parameter of its own. A query also takes options. */
const BRIEF_TOOL = {
  name: RECALL_TOOL.name,
  description: "Search earlier contexts; add --project for all sessions",
  inputSchema: { type: "object" as const, properties: { query: RECALL_TOOL.inputSchema.properties.query } },
};

export const gemini: Host = {
  name: "gemini",
  variables: { agentShell: ["GEMINI_CLI"] },
  abilities: {
    // The host sets no cap on what comes with a prompt, and its model cannot read our files. This bound is our own.
    room: 100_000,
    // The host escapes angle brackets.
    costOf: (text) => Buffer.byteLength(text.replace(/[<>]/g, "&lt;")),
    writesTo: "project",
    rotates: "atTurnEnd",
    // It is dropped after /clear, and costs a headless run its prompt on `--resume`.
    addsContextAtStart: false,
    recall: "the tool mcp_context-guardian_recall",
    launcher: "gemini -i",
  },
  measure,
  mcp: { tool: BRIEF_TOOL, findCaller },
  past,
  ...readingFrom({
    recognises: isGeminiRow,
    format: () => geminiFormat,
    pathOf: ({ session }) => session.transcript,
  }),
};
