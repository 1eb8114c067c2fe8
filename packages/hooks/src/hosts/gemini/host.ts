import type { Host } from "../../pipeline/host.ts";
import { measure } from "./measure.ts";
import { geminiFormat, isGeminiRow } from "./rows.ts";

export const gemini: Host = {
  name: "gemini",
  // The host sets no cap on what comes with a prompt, and its model cannot read our files. This bound is our own.
  room: 100_000,
  launcher: "gemini -i",
  recognises: isGeminiRow,
  format: geminiFormat,
  transcriptOf: ({ session }) => session.transcript,
  measure,
};
