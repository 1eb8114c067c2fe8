import { readingFrom } from "../../pipeline/transcript/files.ts";
import type { Host } from "../../state/context.ts";
import { ABILITIES, NAME, VARIABLES } from "./abilities.ts";
import { openDialog } from "./dialog.ts";
import { measure, transcriptOf } from "./measure.ts";
import { past } from "./past.ts";
import { unwrittenRewind } from "./rewind.ts";
import { claudeFormat, isClaudeRow } from "./rows/index.ts";
import { fieldsAfterClear } from "./session-fields.ts";

const files = readingFrom({ recognises: isClaudeRow, format: claudeFormat, pathOf: transcriptOf });

export const claudeCode: Host = {
  name: NAME,
  abilities: ABILITIES,
  variables: VARIABLES,
  measure,
  past,
  openDialog,
  fieldsAfterClear,
  ...files,
  async activitiesSince(context, cursor, visit) {
    const next = await files.activitiesSince(context, cursor, visit);
    const rewind = context.agent ? undefined : unwrittenRewind(context.session);
    if (rewind) visit(rewind);
    return next;
  },
};
