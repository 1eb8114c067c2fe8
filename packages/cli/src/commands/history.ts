import {
  HOSTS,
  hasSteps,
  historyOf,
  nodeSystem,
  type SessionChoice,
  sessionsOfTask,
} from "@context-guardian/hooks/internal";
import type { Command } from "commander";
import { describeHistory } from "../history/describe.ts";
import { command, openChosenContext, transcriptOption, withSessionOptions } from "../options.ts";
import { terminalCanvas } from "../terminal.ts";

const DEFAULT_WIDTH = 80;

export function history(): Command {
  const examples = ["context-guardian history", "context-guardian history --transcript session.jsonl"];
  return withSessionOptions(
    command("history", "Show how a task's contexts filled up, and what the guardian did about it", examples),
  )
    .addOption(transcriptOption("replay a transcript file, to see what the guardian would have done"))
    .action(async (options: SessionChoice) => {
      const context = await openChosenContext(options);
      const sessions =
        options.transcript || options.agent
          ? [context]
          : await sessionsOfTask(nodeSystem(), HOSTS, context.session);
      const past = await historyOf(sessions);
      const { id, transcript } = context.session;
      if (!hasSteps(past.contexts))
        throw new Error(`${transcript || `Session ${id}`}: it holds no response of the model`);
      console.log(describeHistory(past, terminalCanvas(DEFAULT_WIDTH)));
    });
}
