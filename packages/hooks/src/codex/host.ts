import type { Host } from "../host.ts";
import { measure, transcriptOf } from "./measure.ts";
import { codexDialect, isCodexRow } from "./rows.ts";

export const codex: Host = {
  name: "codex",
  // Past about 10,000 bytes Codex cuts the middle out, unless the handler's settings say otherwise.
  room: 9500,
  launcher: "codex",
  recognises: isCodexRow,
  dialect: () => codexDialect,
  transcriptOf,
  measure,
};
