import {
  type Cost,
  formatCount,
  judgePlan,
  oneLine,
  plural,
  roomBeforeHandoff,
  tokensInText,
  type Verdict,
} from "@context-guardian/core/internal";
import { expectedCost, fillOf, type SessionChoice } from "@context-guardian/hooks/internal";
import { type Command, InvalidArgumentError } from "commander";
import fs from "fs-extra";
import { glob } from "tinyglobby";
import { command, openChosenContext, printJson, transcriptOption, withSessionOptions } from "../options.ts";

interface Options extends SessionChoice {
  agents?: number;
  agentType?: string;
  skill?: string[];
  files?: string[];
  json?: boolean;
}

const BASIS: Record<Cost["basis"], string> = {
  measured: "from the files' sizes",
  configured: "from its budget in the config",
  learned: "from what it has cost in this project",
  default: "only a default: nothing has been measured in this project yet",
};

const ADVICE: Record<Verdict["advice"], string> = {
  "go on": "Go on: it fits before a handoff is due.",
  delegate: "Delegate: it may not fit here, but a subagent's report would.",
  "hand off first": "Hand off first: it may not fit before a handoff is due.",
};

const UNKNOWN_ROOM = "This context's fill is unknown until its first response, so the room is too.";
const HOW_TO_ASK =
  'To learn whether a plan fits, ask again with any of: --agents N [--agent-type TYPE], --skill NAME, --files "GLOB".';

export function budget(): Command {
  const examples = ["--agents 4", "--skill review", '--files "src/**/*.ts"'].map(
    (plan) => `context-guardian budget ${plan}`,
  );
  return (
    withSessionOptions(
      command("budget", "Say how much room is left, and whether planned work fits in it", examples),
    )
      // The skill's fallback may pass on a question in plain words, which is answered with the room.
      .allowExcessArguments()
      .option("--agents <count>", "subagents to launch", parseCount)
      .option("--agent-type <type>", "their type")
      .option("--skill <name...>", "skills to run")
      .option("--files <glob...>", "files to read")
      .addOption(transcriptOption("take the room that is left from a transcript file"))
      .option("--json", "print JSON")
      .action(judge)
  );
}

async function judge(options: Options): Promise<void> {
  const { agents = options.agentType ? 1 : 0, agentType, skill = [], files } = options;
  const hasPlan = agents > 0 || skill.length > 0 || !!files;
  const context = await openChosenContext(options);
  const { tokens, limit } = await fillOf(context);
  if (tokens === null && !hasPlan && !options.json) return console.log(`${UNKNOWN_ROOM}\n${HOW_TO_ASK}`);
  if (tokens === null) throw new Error(UNKNOWN_ROOM);

  const costs = await Promise.all([
    ...(agents
      ? [expectedCost(context, limit.tokens, { kind: "agent", name: agentType, count: agents })]
      : []),
    ...skill.map((name) => expectedCost(context, limit.tokens, { kind: "skill", name })),
    ...(files ? [costOfFiles(files)] : []),
  ]);
  const verdict = judgePlan(costs, tokens, limit.tokens, context.policy);
  if (options.json) return printJson({ ...verdict, costs });
  if (!hasPlan) {
    const untilDue = roomBeforeHandoff(tokens, limit.tokens, context.policy);
    const due =
      untilDue > 0
        ? `A handoff is due in ${formatCount(untilDue)} tokens.`
        : "The point at which a handoff is due has been reached.";
    return console.log(
      `${formatCount(verdict.room)} of ${formatCount(limit.tokens)} tokens are left. ${due}\n${HOW_TO_ASK}`,
    );
  }

  const range = ({ low, high }: Cost | Verdict) => `${formatCount(low)} to ${formatCount(high)} tokens`;
  const share = (cost: number) => `${Math.round((100 * cost) / verdict.room)}%`;
  for (const cost of costs) console.log(`${cost.what}: ${range(cost)} (${BASIS[cost.basis]})`);
  const left = `${share(verdict.low)} to ${share(verdict.high)} of the ${formatCount(verdict.room)} tokens left`;
  console.log(verdict.room ? `The plan takes ${left}.` : "No room is left.");
  console.log(ADVICE[verdict.advice]);
}

async function costOfFiles(patterns: string[]): Promise<Cost> {
  const paths = await glob(patterns, {
    ignore: ["**/node_modules/**", "**/.git/**"],
    followSymbolicLinks: false,
  });
  if (!paths.length) throw new Error(`No file matches ${oneLine(patterns.join(" "))}`);
  const tokens = tokensInText(paths.reduce((bytes, path) => bytes + fs.statSync(path).size, 0));
  // Prose packs more into a token than the mean, and line numbers add to code.
  const [low, high] = [Math.round(tokens * 0.7), Math.round(tokens * 1.25)];
  return { kind: "files", what: plural(paths.length, "file"), low, high, basis: "measured" };
}

function parseCount(text: string): number {
  if (!/^[1-9]\d{0,3}$/.test(text))
    throw new InvalidArgumentError("It must be a whole number from 1 to 9999.");
  return Number(text);
}
