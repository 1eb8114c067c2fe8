import type { Activity } from "@context-guardian/core/internal";
import { commandIn } from "../prompts.ts";
import { type Row, textsOf } from "./shapes.ts";

const CLEARS_GOAL = /^(?:clear|stop|off|reset|none|cancel)$/i;

/** What a built-in slash command changes, other than by sending a prompt. */
export function fromCommand(text: string, { uuid: id }: Row, at: number): Activity[] {
  const command = commandIn(text);
  if (command?.name === "/exit") return [{ type: "restarted", at }];
  // The agent replies to our skills, and that must not read as its answer to the prompt before.
  if (command?.name.startsWith("/context-guardian:"))
    return [{ type: "shell", at, id, command: command.name, output: "" }];
  if (command?.name !== "/goal" || !command.args) return [];
  return [{ type: "goal", at, id, text: CLEARS_GOAL.test(command.args) ? null : command.args }];
}

/** A command that starts no turn is a system row. A goal that is recorded in this way was refused. */
export function fromLocalCommand(row: Row, at: number): Activity[] {
  return fromCommand(`${row.content}`, row, at).filter((each) => !(each.type === "goal" && each.text));
}

/** Reads the user's `!` commands, each of which is one row with the command and a second with its output. */
export function shellCommands(): (row: Row, at: number) => Activity[] {
  let command: string | undefined;
  return (row, at) => {
    const [text] = row.type === "user" ? textsOf((row as { message?: Row }).message?.content) : [];
    if (text?.startsWith("<bash-input>")) command = text.replace(/<\/?bash-input>/g, "");
    if (!command || !text?.startsWith("<bash-stdout>")) return [];
    const output = text.replace(/<\/?bash-std(?:out|err)>/g, "\n").trim();
    return [{ type: "shell", at, id: row.uuid, command, output }];
  };
}
