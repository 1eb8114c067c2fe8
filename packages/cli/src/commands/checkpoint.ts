import { oneLine, openCheckpoint, renderRecord, TAG } from "@context-guardian/core/internal";
import {
  isStandIn,
  lookForSave,
  refresh,
  type Subject,
  takeCheckpoint,
  workRecord,
} from "@context-guardian/hooks/internal";
import { type Command, Option } from "commander";
import { aboutSession, command, openSubject, transcriptOption } from "../subject.ts";
import { recordInWorkflow } from "../workflow/record.ts";
import { unoptimised } from "../workflow/unoptimised.ts";

interface Options extends Subject {
  quiet?: boolean;
  workflow?: string;
}

export function checkpoint(): Command {
  const examples = [
    "context-guardian checkpoint",
    "context-guardian checkpoint --transcript crashed.jsonl",
    "context-guardian checkpoint --workflow ORCHESTRATION.yaml",
  ];
  return aboutSession(command("checkpoint", "Save a checkpoint now, and print it", examples))
    .addOption(transcriptOption("print the checkpoint of any transcript, and save nothing"))
    .addOption(
      new Option("--workflow <file>", "write it into this ORCHESTRATION.yaml's resumption section").conflicts(
        "transcript",
      ),
    )
    .option("--quiet", "save it without printing it")
    .action(async (options: Options) => {
      const { workflow } = options;
      if (workflow !== undefined) {
        await unoptimised(() => recordInWorkflow(workflow, options));
        if (!options.quiet) console.log(`Recorded under resumption in ${oneLine(workflow, 500)}`);
        return;
      }
      const guarded = await openSubject(options);
      if (options.quiet && !options.transcript) return void (await takeCheckpoint(guarded));

      if (!options.transcript) await lookForSave(guarded);
      const taken = options.transcript
        ? await refresh(guarded, openCheckpoint(await guarded.store.read(guarded.key, "checkpoint")))
        : await takeCheckpoint(guarded);
      // This folder's git state may have nothing to do with a transcript that the guardian never saw.
      const record = await workRecord(guarded, isStandIn(guarded) ? { ...taken, git: null } : taken);
      console.log(renderRecord(`${TAG} Checkpoint`, record));
    });
}
