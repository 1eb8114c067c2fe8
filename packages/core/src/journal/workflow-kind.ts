// The hot path imports this file alone, so it imports nothing.

export type WorkflowKind = "orchestration" | "worktracker" | "state" | "master-plan" | "continuation-prompt";

/** Only a dot sets off a prefix: ORCHESTRATION_WORKTRACKER.md and UI_STATE.md are different files. */
const FILE_NAMES: readonly (readonly [RegExp, WorkflowKind])[] = [
  [/(?:^|[/\\.])orchestration\.ya?ml$/i, "orchestration"],
  [/(?:^|[/\\.])worktracker\.md$/i, "worktracker"],
  [/(?:^|[/\\.])state\.md$/i, "state"],
  [/(?:^|[/\\.])master[-_]plan\.md$/i, "master-plan"],
  [/continu(?:e|ation)[-_](?:prompt|here)\.md$/i, "continuation-prompt"],
];

/** The kind of workflow file that a path names, if any. */
export function workflowKind(path: string): WorkflowKind | undefined {
  return FILE_NAMES.find(([name]) => name.test(path))?.[1];
}
