import { printable, recall as recallFrom, type SearchedEntry } from "@context-guardian/core/internal";
import {
  findProject,
  HOSTS,
  nodeSystem,
  projectEntries,
  readJournal,
  type SessionChoice,
} from "@context-guardian/hooks/internal";
import { type Command, InvalidArgumentError, Option } from "commander";
import {
  command,
  openChosenContext,
  printJson,
  reportMistakes,
  transcriptOption,
  withSessionOptions,
} from "../options.ts";

interface Options extends SessionChoice {
  id?: string;
  page?: number;
  around?: number;
  project?: boolean;
  json?: boolean;
}

const EXAMPLES = [
  "context-guardian recall payment provider decision",
  `context-guardian recall '"connection refused"' --project`,
  "context-guardian recall --id c4k9x2mq --around 2",
  "context-guardian recall",
];

export function recall(): Command {
  return withSessionOptions(
    command("recall", "Search what was said and run earlier, even before a compaction", EXAMPLES),
  )
    .argument("[words...]", "what to look for; with no words, print an outline")
    .option("--id <id>", "print this entry whole")
    .option("--around <n>", "with --id: add this many entries on each side, up to 3", wholeNumber)
    .option("--page <n>", "which page of a long entry or outline", wholeNumber)
    .addOption(transcriptOption("search a transcript file, and store nothing"))
    .addOption(
      new Option("--project", "search all of this project's stored sessions").conflicts([
        "transcript",
        "agent",
      ]),
    )
    .option("--json", "print JSON")
    .action(async (words: string[], options: Options) => {
      const { id, page, around } = options;
      if (id !== undefined && words.length > 0) throw new Error("Give either words to search for, or --id.");
      if (around !== undefined && id === undefined) throw new Error("--around needs --id.");
      const request = { query: words.join(" "), id, page, around };
      const { entries, gaps } = await entriesFor(options);
      const { text, failed, ...answer } = recallFrom(entries, request, Date.now(), { notes: gaps });
      if (failed) {
        console.error(printable(text));
        process.exitCode = 1;
      } else if (options.json) printJson(answer);
      else console.log(text);
    });
}

async function entriesFor(options: Options): Promise<{ entries: SearchedEntry[]; gaps: string[] }> {
  if (!options.project) return readJournal(await openChosenContext(options), { store: !options.transcript });
  const system = nodeSystem();
  const project = options.session
    ? (await openChosenContext(options)).session.project
    : await findProject(system, process.cwd());
  const { entries, problems } = await projectEntries(system, HOSTS, project, options.host);
  reportMistakes(problems.map(printable));
  return { entries, gaps: [] };
}

function wholeNumber(text: string): number {
  if (!/^[1-9]\d{0,8}$/.test(text)) throw new InvalidArgumentError("It must be a whole number, from 1.");
  return Number(text);
}
