import { requestFor } from "@context-guardian/core/internal";
import {
  ownHandoffPath,
  type SessionChoice,
  sendEvent,
  watchSharedFile,
} from "@context-guardian/hooks/internal";
import type { Command } from "commander";
import { command, openChosenContext, withSessionOptions } from "../options.ts";

export function handoff(): Command {
  const description = "Print where to save a handoff now, and have the next /clear restore it";
  return withSessionOptions(command("handoff", description, ["context-guardian handoff"])).action(
    async (subject: SessionChoice) => {
      const context = await openChosenContext(subject);
      if (!context.policy.enabled)
        throw new Error("The guardian is muted or disabled here, so a handoff would not be kept.");
      await sendEvent(context, { type: "requested" });
      const { path } = await watchSharedFile(context);
      console.log(requestFor(path ?? ownHandoffPath(context), !!path));
    },
  );
}
