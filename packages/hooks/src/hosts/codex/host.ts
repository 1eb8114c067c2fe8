import type { Host } from "../../pipeline/host.ts";
import { measure, transcriptOf } from "./measure.ts";
import { codexFormat, isCodexRow } from "./rows.ts";

export const codex: Host = {
  name: "codex",
  // Past about 10,000 bytes Codex cuts the middle out, unless the handler's settings say otherwise.
  room: 9500,
  launcher: "codex",
  recognises: isCodexRow,
  format: () => codexFormat,
  transcriptOf,
  measure,
};
