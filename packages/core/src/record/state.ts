import { runningAgents } from "../checkpoint/checkpoint.ts";
import { CARRIED, openTodos } from "../checkpoint/summary.ts";
import { oneLine, plural } from "../text.ts";
import type { Piece } from "./fit.ts";
import { ageOf, sinceHandoff, type WorkRecord } from "./work.ts";

/** Where the work stands, most needed first. All of it comes from tools and files, none from the user. */
export function statePieces(record: WorkRecord): Piece[] {
  const { checkpoint, workflowPosition } = record;
  const { workflow } = checkpoint;
  const todos = openTodos(checkpoint).map(({ id, text, status }) => {
    const carried = id.startsWith(CARRIED) ? " when an earlier session ended; it may be done since" : "";
    return `- ${oneLine(text, 500)} (${status.replace("_", " ")}${carried})`;
  });
  const agents = runningAgents(checkpoint).map(
    ({ type, description, at }) =>
      oneLine(`${type}: ${description}`) + ageOf(at, record).replace(", ", ", started "),
  );
  const pieces: Piece[] = [
    {
      label: "Workflow position, read from the project's file:",
      text: workflow && workflowPosition ? `${oneLine(workflow.path, 500)}\n${workflowPosition}` : "",
    },
    { label: "Open todos:", text: todos.join("\n") },
    { label: "Edited files, latest first:", text: editedFiles(record).join("\n") },
    ...failurePiece(record),
    { label: "Subagents that have not reported yet:", text: agents.join("\n") },
    { label: "Git:", text: gitLines(record).join("\n") },
  ];
  return pieces.filter(({ text }) => text);
}

function editedFiles(record: WorkRecord): string[] {
  const { edited } = record.checkpoint;
  const kept = (record.keptEdits ?? []).filter((path) => !edited.some((file) => file.path === path));
  return [
    ...edited.toReversed().map(({ path, at }) => oneLine(path, 500) + sinceHandoff(at, record)),
    ...kept.map(
      (path) => `${oneLine(path, 500)} (in a turn that was taken back; the file still has the edit)`,
    ),
  ];
}

function failurePiece(record: WorkRecord): Piece[] {
  if (!record.failure) return [];
  const { id, at, command, output, callsSince } = record.failure;
  const calls = callsSince ? `, with ${plural(callsSince, "tool call")} since` : "";
  const label = `Last failing command${ageOf(at, record)}${calls}${sinceHandoff(at, record)}, and its output (${id}):`;
  return [{ id, label, text: `$ ${command}\n${output}`, endShare: 0.5 }];
}

function gitLines({ checkpoint: { cwd }, git }: WorkRecord): string[] {
  if (!git) return [];
  const where = cwd ? ` in ${cwd}` : "";
  return [`On ${git.branch}${where}, ${plural(git.changed, "changed file")}`, ...git.changes].map((line) =>
    oneLine(line, 500),
  );
}
