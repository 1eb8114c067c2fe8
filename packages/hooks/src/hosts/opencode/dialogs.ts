import { oneLine } from "@context-guardian/core/internal";
import * as z from "zod/mini";
import { maskSecrets } from "../../runtime/secrets/mask.ts";
import type { AgentContext } from "../../state/context.ts";
import { askingPermission } from "../../state/dialog.ts";
import { hostFields } from "../../state/session.ts";
import type { Asked } from "./permissions.ts";
import type { Sessions } from "./sessions.ts";

/** The fields of the events by which opencode opens a dialog, closes one, or ends a turn. */
export interface DialogEvent extends Asked {
  sessionID: string;
  id?: string;
  requestID?: string;
  questions?: Array<{ question: string }>;
}

const MAX_QUESTION = 1000;

/** What a process of opencode is asking the user. It tells this only to its plugins. */
const fields = hostFields(
  z.object({ dialog: z.optional(z.object({ pid: z.number(), question: z.string() })) }),
);

export async function openDialog({ session }: AgentContext): Promise<string | undefined> {
  const { dialog } = fields.of(session);
  return dialog?.pid === session.pid ? dialog?.question : undefined;
}

/** Keeps the first open dialog of each session and its subagents in the session's file, for `sessions` to show. */
export function dialogTracker(sessions: Sessions): (event: DialogEvent) => Promise<void> {
  let open: DialogEvent[] = [];
  return async (event) => {
    const { sessionID, id, requestID } = event;
    const rest = open.filter((each) => (requestID ? each.id !== requestID : each.sessionID !== sessionID));
    if (!id && rest.length === open.length) return;
    open = id ? [...open, event] : rest;
    const root = sessions.rootOf(sessionID);
    await (await sessions.known(root))?.withContext(async ({ system, session, policy }) => {
      const first = policy.enabled && open.find((each) => sessions.rootOf(each.sessionID) === root);
      const dialog = first ? { pid: process.pid, question: await questionOf(first) } : undefined;
      if (dialog || fields.of(session).dialog) await fields.update(system, session, { dialog });
    });
  };
}

async function questionOf({ questions, permission = "a tool", patterns }: DialogEvent): Promise<string> {
  const question = questions?.[0]?.question ?? askingPermission(permission, patterns?.join(", "));
  return oneLine(await maskSecrets(question), MAX_QUESTION);
}
