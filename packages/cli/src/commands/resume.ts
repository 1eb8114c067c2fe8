import { formatAge, oneLine } from "@context-guardian/core/internal";
import {
  continuationOf,
  findByIdPrefix,
  findProject,
  HOSTS,
  listResumable,
  loadSessionContext,
  nodeSystem,
  pickDefault,
  type Resumable,
  recordFor,
  shortId,
  takeOver,
} from "@context-guardian/hooks/internal";
import { type Command, Option } from "commander";
import { command, hostOption, openChosenContext, printJson, reportMistakes } from "../options.ts";
import { resumeWorkflow } from "../workflow/resume.ts";

interface Options {
  session?: string;
  host?: string;
  list?: boolean;
  json?: boolean;
  /** The resume skill's session and agent, which take the work over. */
  into?: string;
  agent?: string;
}

export function resume(): Command {
  return command("resume", "Print the prompt that goes on with earlier work", [
    'claude "$(context-guardian resume)"',
    "context-guardian resume --list",
    "context-guardian resume --session 876d1bf6",
    "context-guardian resume --json projects/shop/ORCHESTRATION.yaml",
  ])
    .argument("[path]", "a workflow's file or folder, to go on from that instead of a session")
    .option("--list", "list this project's handoffs and checkpoints, or a folder's workflows")
    .option("--session <id>", "the one to resume, by the start of its id (default: the latest unused)")
    .addOption(hostOption("look only at this host's sessions"))
    .option("--json", "print JSON")
    .addOption(new Option("--into <id>").hideHelp())
    .addOption(new Option("--agent <id>").hideHelp())
    .action(async (path: string | undefined, options: Options) => {
      if (path === undefined) await resumeSession(options);
      else if (!(await resumeWorkflow(path, options)))
        throw new Error(
          `${oneLine(path, 500)}: There is no ORCHESTRATION.yaml, WORKTRACKER.md, STATE.md, MASTER_PLAN.md or continuation prompt in it.`,
        );
    });
}

async function resumeSession(options: Options): Promise<void> {
  const system = nodeSystem();
  const project = await findProject(system, process.cwd());
  const all = await listResumable(system, HOSTS, project);
  const candidates = all.filter(({ id, host }) => id !== options.into && host === (options.host ?? host));
  if (options.list) return list(candidates, options.json);

  // An agent that names no session must not be handed the work of one that is still running.
  const eligible = options.into ? candidates.filter(({ live }) => !live) : candidates;
  const chosen = options.session ? findByIdPrefix(candidates, options.session) : pickDefault(eligible);
  if (!chosen && (await resumeWorkflow(project, options))) return;
  if (!chosen) throw new Error("There is no earlier work to resume in this project.");
  const earlier = await loadSessionContext(system, HOSTS, chosen);
  reportMistakes(earlier.mistakes);

  if (options.into) {
    const heir = await openChosenContext({ session: options.into, agent: options.agent });
    await takeOver(earlier, heir);
    return console.log(await recordFor(heir, earlier));
  }
  if (chosen.live && chosen.pid) console.error("context-guardian: that session is still running.");
  const continuation = await continuationOf(earlier);
  if (options.json) printJson(continuation);
  else console.log(continuation.prompt);
}

function list(candidates: Resumable[], json = false): void {
  const rows = candidates.map(({ id, host, activeAt, savedAt, live, resumed, task }) => ({
    session: id,
    host,
    activeAt: new Date(activeAt).toISOString(),
    savedAt: savedAt ? new Date(savedAt).toISOString() : null,
    state: live ? "running" : resumed ? "resumed" : "unused",
    task,
  }));
  if (json) printJson(rows);
  else if (!rows.length) console.log("There is no earlier work to resume in this project.");
  for (const { session, activeAt, savedAt, state, task } of json ? [] : rows) {
    const what = `${savedAt ? "handoff" : "checkpoint"}, ${formatAge(Date.now() - Date.parse(savedAt ?? activeAt))} ago`;
    console.log(`${shortId(oneLine(session))}  ${what.padEnd(35)} ${state.padEnd(8)} ${task}`);
  }
}
