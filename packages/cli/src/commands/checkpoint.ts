import { type Amount, oneLine, parseAmount, renderRecord, TAG } from "@context-guardian/core/internal";
import {
  checkForNewHandoff,
  currentRecord,
  paint,
  readJournal,
  recordAfterCompaction,
  type SessionChoice,
  updateJournal,
  workRecord,
} from "@context-guardian/hooks/internal";
import { type Command, InvalidArgumentError, Option } from "commander";
import { command, openChosenContext, transcriptOption, withSessionOptions } from "../options.ts";
import { terminalCanvas } from "../terminal.ts";
import { recordInWorkflow } from "../workflow/record.ts";

interface Options extends SessionChoice {
  quiet?: boolean;
  workflow?: string;
  /** True for the size in the config. */
  size?: Amount | true;
}

export function checkpoint(): Command {
  const examples = [
    "context-guardian checkpoint",
    "context-guardian checkpoint --size 4%",
    "context-guardian checkpoint --transcript crashed.jsonl",
    "context-guardian checkpoint --workflow ORCHESTRATION.yaml",
  ];
  const description = "Store the conversation so far, and print it";
  return withSessionOptions(command("checkpoint", description, examples))
    .addOption(transcriptOption("print the record of a transcript file, and store nothing"))
    .addOption(
      new Option("--workflow <file>", "write where the work stands into this ORCHESTRATION.yaml").conflicts(
        "transcript",
      ),
    )
    .option("--size [amount]", "print what a compaction would restore, at record.size or this size", amount)
    .option("--quiet", "print nothing")
    .action(async (options: Options) => {
      const { workflow, size } = options;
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
      if (size && size !== true) context.policy = { ...context.policy, record: { size } };
      const text = size
        ? await recordAfterCompaction(context, record)
        : renderRecord(`${TAG} The record of the work so far`, record).text;
      console.log(terminalCanvas(Infinity).colour ? highlighted(text) : text);
    });
}

function amount(given: string): Amount {
  const parsed = parseAmount(given);
  if (!parsed)
    throw new InvalidArgumentError("Give a percent of the limit, such as 8%, or tokens, such as 10k.");
  return parsed;
}

/** Headings and the user's words stand out, and calls step back. Each entry starts a line, and the rest is indented. */
function highlighted(record: string): string {
  return record.replace(/^\S.*(?:\n+ .*)*/gm, (entry) => {
    if (/^(?:## |user\b|pinned )/.test(entry)) return paint(entry, "bold", true);
    return /^(?:\$|called|edited) /.test(entry) ? paint(entry, "dim", true) : entry;
  });
}
