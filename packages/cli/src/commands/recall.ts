import { existsSync } from "node:fs";
import {
  KINDS,
  ORDERS,
  printable,
  type RecallRequest,
  recall as recallFrom,
} from "@context-guardian/core/internal";
import { type Command, InvalidArgumentError, Option } from "commander";
import { command, printJson, transcriptOption, withSessionOptions } from "../options.ts";
import { entriesFor, type Scope } from "../recall/entries.ts";
import { terminalCanvas } from "../terminal.ts";

interface Options extends Omit<Scope, "transcripts">, Omit<RecallRequest, "query"> {
  transcript?: string[];
  json?: boolean;
}

const EXAMPLES = [
  "context-guardian recall payment provider decision",
  `context-guardian recall '"connection refused"' --project`,
  "context-guardian recall npm test --kind failed --order last --limit 1",
  "context-guardian recall --id c4k9x2mq --around 2",
  "context-guardian recall",
];

export function recall(): Command {
  return withSessionOptions(
    command("recall", "Search what was said and run earlier, even before a compaction", EXAMPLES),
  )
    .argument("[words...]", "what to look for; with no words, print an outline")
    .addOption(
      new Option(
        "--project",
        "search all of this repository's sessions, in every worktree and host",
      ).conflicts("transcript"),
    )
    .addOption(new Option("--kind <kind>", "only entries of this kind").choices(KINDS))
    .addOption(
      new Option("--order <order>", "the best match first, or the earliest, or the latest").choices(ORDERS),
    )
    .option("--limit <n>", "show this many entries at most", wholeNumber)
    .option("--id <id>", "print this entry whole or, with words, search inside it")
    .option("--around <n>", "with --id: add this many entries on each side, up to 3", wholeNumber)
    .option("--page <n>", "which page of a long entry or outline", wholeNumber)
    .addOption(
      transcriptOption(
        "search this transcript, or a folder of them, and store nothing; may be repeated",
      ).argParser((path, earlier: string[] = []) => [...earlier, path]),
    )
    .option("--json", "print JSON")
    .addOption(new Option("--for-agent").hideHelp())
    .action(run);
}

async function run(given: string[], { transcript, ...options }: Options): Promise<void> {
  const { id, page, around, kind, order, limit, project, agent, forAgent } = options;
  if (around !== undefined && id === undefined) throw new Error("--around needs --id.");
  if (project && agent && !forAgent)
    throw new Error("--project searches main agents only, so it takes no --agent.");
  // A shell gives `--transcript *.jsonl` one file, and the others follow as words.
  const files = given.filter((word) => transcript && word.endsWith(".jsonl") && existsSync(word));
  const query = given.filter((word) => !files.includes(word)).join(" ");
  const request = { query, id, page, around, kind, order, limit };
  const { entries, ...found } = await entriesFor(
    { ...options, transcripts: [...(transcript ?? []), ...files] },
    request,
  );

  const answer = recallFrom(entries, request, Date.now(), {
    ...found,
    room: limit && !forAgent ? Infinity : undefined,
  });
  const { text, failed, ...json } = answer;
  if (failed) {
    console.error(printable(text));
    process.exitCode = 1;
  } else if (options.json) printJson(json);
  else if (!process.stdout.isTTY) console.log(text);
  else console.log((await import("../recall/show.ts")).showAnswer(answer, query, terminalCanvas(80)));
}

function wholeNumber(text: string): number {
  if (!/^[1-9]\d{0,8}$/.test(text)) throw new InvalidArgumentError("It must be a whole number, from 1.");
  return Number(text);
}
