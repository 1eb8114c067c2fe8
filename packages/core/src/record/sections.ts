import { CARRIED, type Checkpoint, openTodos, runningAgents } from "../checkpoint/checkpoint.ts";
import { formatAge, oneLine, plural } from "../text.ts";
import type { Piece } from "./fit.ts";
import { resumedBy } from "./frame.ts";

/** Marks what happened after the handoff was saved, and so is missing from it. */
type Since = (at: number) => string;

export function sinceHandoff(savedAt: number | undefined): Since {
  return (at) => (savedAt !== undefined && at > savedAt ? " (after the handoff)" : "");
}

/** One piece for each prompt, in order of time. */
export function promptPieces({ prompts }: Checkpoint, author: string, now: number, since: Since): Piece[] {
  return prompts.map(({ at, text, cleared }, i) => {
    const what = resumedBy(text) ? "an earlier record, pasted in" : `from ${author}`;
    const age = at ? `, ${formatAge(now - at)} ago` : "";
    const aside = cleared ? " (before a /clear, so perhaps another subject)" : since(at);
    return {
      label: `Prompt ${i + 1} of ${prompts.length}, ${what}${age}${aside}:`,
      text,
      keepEnd: true,
    };
  });
}

/** Where the work stood, most needed first. All of it comes from tools and files, none from the user. */
export function statePieces(checkpoint: Checkpoint, since: Since): Piece[] {
  const { edited, failure, git, workflow } = checkpoint;
  const todos = openTodos(checkpoint).map(
    ({ id, text, status }) =>
      `- ${oneLine(text, 500)} (${status.replace("_", " ")}${id.startsWith(CARRIED) ? " when an earlier session ended; it may be done since" : ""})`,
  );
  const files = edited.toReversed().map(({ path, at }) => oneLine(path, 500) + since(at));
  const agents = runningAgents(checkpoint).map(({ type, description }) => oneLine(`${type}: ${description}`));
  const outcome = failure?.passedSince ? ", which has passed since" : "";
  const changes = git ? [`On ${git.branch}, ${plural(git.changed, "changed file")}`, ...git.changes] : [];
  const pieces: Piece[] = [
    {
      label: "Workflow position, read from the project's file:",
      text: workflow?.position ? `${oneLine(workflow.path, 500)}\n${workflow.position}` : "",
    },
    { label: "Open todos:", text: todos.join("\n") },
    { label: "Edited files, latest first:", text: files.join("\n") },
    {
      label: `Last failing command${outcome}${failure ? since(failure.at) : ""}, and its output:`,
      text: failure ? `$ ${failure.command}\n${failure.output}` : "",
      keepEnd: true,
    },
    { label: "Subagents that were running:", text: agents.join("\n") },
    { label: "Git:", text: changes.map((line) => oneLine(line)).join("\n") },
  ];
  return pieces.filter(({ text }) => text);
}
