import { printable } from "@context-guardian/core/internal";
import {
  type AgentContext,
  findContext,
  HOSTS,
  nodeSystem,
  type SessionChoice,
} from "@context-guardian/hooks/internal";
import { Command, Option } from "commander";

/** A command, with the examples that its help ends in. */
export function command(name: string, description: string, examples: string[]): Command {
  const lines = examples.map((example) => `  ${example}`).join("\n");
  return new Command(name).description(description).addHelpText("after", `\nExamples:\n${lines}`);
}

export function hostOption(description: string): Option {
  return new Option("--host <host>", description).choices(HOSTS.map(({ name }) => name));
}

export function sessionOption(): Option {
  return new Option(
    "--session <id>",
    "a session's id, or the start of it (default: this project's current one)",
  );
}

/** Adds the options that name a session. */
export function withSessionOptions(to: Command): Command {
  return to
    .addOption(sessionOption())
    .option("--agent <id>", "one of the session's subagents")
    .addOption(hostOption("look only at this host's sessions"));
}

export function transcriptOption(description: string): Option {
  return new Option("--transcript <file>", `${description} (opencode has no such file)`).conflicts([
    "session",
    "agent",
  ]);
}

export async function openChosenContext(subject: SessionChoice): Promise<AgentContext> {
  const context = await findContext(nodeSystem(), HOSTS, process.cwd(), subject);
  reportMistakes(context.mistakes);
  return context;
}

/** The command still does its work, as a hook would, but it says what is wrong and fails. */
export function reportMistakes(mistakes: string[]): void {
  for (const mistake of mistakes) console.error(`context-guardian: ${mistake}`);
  if (mistakes.length) process.exitCode = 1;
}

/** JSON escapes only some of the characters that a terminal acts on. */
export function printableFields(_: string, field: unknown): unknown {
  return typeof field === "string" ? printable(field) : field;
}

export function printJson(value: unknown): void {
  console.log(JSON.stringify(value, printableFields, 2));
}
