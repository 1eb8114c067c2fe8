import { formatAge, oneLine } from "@context-guardian/core/internal";
import {
  continuationOf,
  findByIdPrefix,
  findProject,
  HOSTS,
  isLive,
  type ListedSession,
  listResumable,
  loadSessionContext,
  nodeSystem,
  pickDefault,
  type Resumable,
  recordFor,
  type System,
  sessionsOfRepository,
  sessionsStartingWith,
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
  /** The characters that the skill's hooks can deliver. */
  room?: string;
}

const NO_WORK = "There is no earlier work to resume in this project.";
const NOTHING_UNFINISHED =
  "There is no earlier work to resume in this project: it is all done, taken over or still running. To choose some anyway, see --list and --session.";

export function resume(): Command {
  return command("resume", "Print the prompt that goes on with earlier work", [
    'claude "$(context-guardian resume)"',
    "context-guardian resume --list",
    "context-guardian resume --session 876d1bf6",
    "context-guardian resume --json projects/shop/ORCHESTRATION.yaml",
  ])
    .argument("[path]", "a workflow's file or folder, to go on from that instead of a session")
    .option("--list", "list this project's sessions that can be resumed, or a folder's workflows")
    .option(
      "--session <id>",
      "a session of any project, by the start of its id (default: the latest unfinished one here)",
    )
    .addOption(hostOption("look only at this host's sessions"))
    .option("--json", "print JSON")
    .addOption(new Option("--into <id>").hideHelp())
    .addOption(new Option("--agent <id>").hideHelp())
    .addOption(new Option("--room <characters>").hideHelp())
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
  const isWanted = ({ id, host }: ListedSession) => id !== options.into && host === (options.host ?? host);
  const named = options.session;
  if (named && !options.list) {
    // The skill's argument is chosen by the model, which must not reach into other repositories.
    const sessions = await (options.into
      ? sessionsOfRepository(system, { project })
      : sessionsStartingWith(system, named));
    return resumeFrom(system, findByIdPrefix(sessions.filter(isWanted), named), project, options);
  }

  const candidates = (await listResumable(system, HOSTS, project)).filter(isWanted);
  if (options.list) return list(candidates, options.json);
  // An agent that names no session must not be handed the work of one that is still running.
  const chosen = pickDefault(options.into ? candidates.filter(({ live }) => !live) : candidates);
  if (chosen) {
    // What is printed is usually passed on unseen.
    const age = formatAge(Date.now() - chosen.activeAt);
    console.error(
      `context-guardian: Resuming ${shortId(oneLine(chosen.id))}, last active ${age} ago: ${chosen.task}`,
    );
    return resumeFrom(system, chosen, project, options);
  }
  if (await resumeWorkflow(project, options)) return;
  throw new Error(candidates.length ? NOTHING_UNFINISHED : NO_WORK);
}

async function resumeFrom(
  system: System,
  session: ListedSession,
  project: string,
  options: Options,
): Promise<void> {
  const earlier = await loadSessionContext(system, HOSTS, session);
  reportMistakes(earlier.mistakes);
  if (options.into) {
    const successor = await openChosenContext({ session: options.into, agent: options.agent });
    await takeOver(earlier, successor);
    return console.log(await recordFor(successor, earlier, Number(options.room) || undefined));
  }
  if (session.pid && isLive(system, session))
    console.error("context-guardian: that session is still running.");
  const continuation = await continuationOf(earlier, project);
  if (options.json) printJson(continuation);
  else console.log(continuation.prompt);
}

function list(candidates: Resumable[], json = false): void {
  const rows = candidates.map(({ id, host, activeAt, savedAt, live, resumed, done, task }) => ({
    session: id,
    host,
    activeAt: new Date(activeAt).toISOString(),
    savedAt: savedAt ? new Date(savedAt).toISOString() : null,
    state: live ? "running" : resumed ? "resumed" : "unused",
    done,
    task,
  }));
  if (json) {
    printJson(rows);
    return;
  }
  if (!rows.length) console.log(NO_WORK);
  for (const { session, activeAt, savedAt, state, done, task } of rows) {
    const what = `${savedAt ? "handoff" : "checkpoint"}, ${formatAge(Date.now() - Date.parse(savedAt ?? activeAt))} ago`;
    console.log(
      `${shortId(oneLine(session))}  ${what.padEnd(35)} ${(done ? "done" : state).padEnd(8)} ${task}`,
    );
  }
}
