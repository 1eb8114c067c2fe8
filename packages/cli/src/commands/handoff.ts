import { requestFor } from "@context-guardian/core/internal";
import { advance, ownHandoffPath, type Subject, watchShared } from "@context-guardian/hooks/internal";
import type { Command } from "commander";
import { aboutSession, command, openSubject } from "../subject.ts";

export function handoff(): Command {
  const description = "Ask for a handoff at any fill: print where it goes, and have /clear restore it";
  return aboutSession(command("handoff", description, ["context-guardian handoff"])).action(
    async (subject: Subject) => {
      const guarded = await openSubject(subject);
      if (!guarded.policy.enabled)
        throw new Error("The guardian is muted or disabled here, so a handoff would not be kept.");
      await advance(guarded, { type: "requested" });
      const { path } = await watchShared(guarded);
      console.log(requestFor(path ?? ownHandoffPath(guarded), !!path));
    },
  );
}
