import { oneLine, renderRecord, TAG } from "@context-guardian/core/internal";
import {
  checkForNewHandoff,
  currentRecord,
  readJournal,
  type SessionChoice,
  updateJournal,
  workRecord,
} from "@context-guardian/hooks/internal";
import { type Command, Option } from "commander";
import { command, openChosenContext, transcriptOption, withSessionOptions } from "../options.ts";
import { recordInWorkflow } from "../workflow/record.ts";

interface Options extends SessionChoice {
  quiet?: boolean;
  workflow?: string;
}

export function checkpoint(): Command {
  const examples = [
    "context-guardian checkpoint",
    "context-guardian checkpoint --transcript crashed.jsonl",
    "context-guardian checkpoint --workflow ORCHESTRATION.yaml",
  ];
  const description = "Store the conversation so far, and print the record that a reset would restore";
  return withSessionOptions(command("checkpoint", description, examples))
    .addOption(transcriptOption("print the record of a transcript file, and store nothing"))
    .addOption(
      new Option("--workflow <file>", "write where the work stands into this ORCHESTRATION.yaml").conflicts(
        "transcript",
      ),
    )
    .option("--quiet", "print nothing")
    .action(async (options: Options) => {
      const { workflow } = options;
      if (workflow !== undefined) {
        await recordInWorkflow(workflow, options);
        if (!options.quiet) console.log(`Recorded under resumption in ${oneLine(workflow, 500)}`);
        return;
      }
      const context = await openChosenContext(options);
      if (options.quiet && !options.transcript) return void (await updateJournal(context));

      if (!options.transcript) await checkForNewHandoff(context);
      const record = await (options.transcript
        ? workRecord(context, await readJournal(context, { store: false }))
        : currentRecord(context));
      console.log(renderRecord(`${TAG} The record of the work so far`, record).text);
    });
}
