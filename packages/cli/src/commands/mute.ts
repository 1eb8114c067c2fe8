import { oneLine } from "@context-guardian/core/internal";
import { type SessionChoice, updateSession } from "@context-guardian/hooks/internal";
import type { Command } from "commander";
import { command, hostOption, openChosenContext, sessionOption } from "../options.ts";

export const mute = (): Command => muting("mute", "Silence the guardian for one session", true);
export const unmute = (): Command => muting("unmute", "Undo mute", false);

function muting(name: string, description: string, muted: boolean): Command {
  return command(name, description, [
    `context-guardian ${name}`,
    `context-guardian ${name} --session 876d1bf6`,
  ])
    .addOption(sessionOption())
    .addOption(hostOption("look only at this host's sessions"))
    .action(async (subject: SessionChoice) => {
      const { system, session } = await openChosenContext(subject);
      await updateSession(system, session, { muted });
      console.log(`Session ${oneLine(session.id)} is ${name}d.`);
    });
}
