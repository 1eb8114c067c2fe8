import {
  HOSTS,
  listPins,
  pin as pinLine,
  type SessionChoice,
  whoRanPin,
} from "@context-guardian/hooks/internal";
import type { Command } from "commander";
import { command, openChosenContext, withSessionOptions } from "../options.ts";

export function pin(): Command {
  const examples = ['context-guardian pin "Never run migrations against staging"', "context-guardian pin"];
  return withSessionOptions(
    command("pin", "Keep a line that is put back first after every compaction or /clear", examples),
  )
    .argument("[text...]", "the line to pin (default: list the pins)")
    .action(async (words: string[], choice: SessionChoice) => {
      const context = await openChosenContext(choice);
      console.log(
        await (words.length
          ? pinLine(context, words.join(" "), await whoRanPin(context, HOSTS))
          : listPins(context)),
      );
    });
}
