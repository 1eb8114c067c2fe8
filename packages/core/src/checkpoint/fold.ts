import { withoutOurWords } from "../record/frame.ts";
import { head, tail } from "../text.ts";
import type { Activity, Call } from "./activity.ts";
import { CARRIED, type Checkpoint } from "./checkpoint.ts";
import { workflowKind } from "./workflow-kind.ts";

const MAX_EDITED = 1000;
const MAX_OPEN_CALLS = 200;
const RECENT_COUNTS = 11;
/** Kept of each end of a long command or output. Well over what is shown, so that a secret is masked whole. */
const EXCERPT = 8000;

const TEST_COMMAND =
  /(?:^|[;&|(]\s*)(?:\w+=\S* +){0,8}(?:(?:npx|bunx|pnpm(?: exec)?|yarn|uv run|poetry run|bundle exec|python3? -m|timeout \S+) +)?(?:(?:npm|pnpm|yarn|bun)(?: +-\S+){0,4} +(?:run +)?test|(?:cargo|go|dotnet|swift|mix|deno|make|mvn|\.\/gradlew|gradle) +(?:test|nextest)|vitest|jest|mocha|pytest|unittest|rspec|phpunit|ctest|bats|tox|node +--test)(?![\w.-])/m;

/** Folds one activity into a checkpoint, in place: a transcript may bring millions of them. */
export function fold(checkpoint: Checkpoint, activity: Activity): void {
  const { at } = activity;
  switch (activity.type) {
    case "prompt": {
      const text = withoutOurWords(activity.text, checkpoint.continues);
      // A host may write a row again, as it does for the messages that a compaction keeps.
      const isPast = at > 0 && at <= (checkpoint.prompts.at(-1)?.at ?? 0);
      const known = isPast && checkpoint.prompts.some((each) => each.at === at && each.text === text);
      if (text.trim() && !known) checkpoint.prompts.push({ at, text });
      return;
    }
    case "response":
      if (!activity.used || checkpoint.counts.at(-1)?.id === activity.id) return;
      checkpoint.counts = [...checkpoint.counts, { id: activity.id, used: activity.used }].slice(
        -RECENT_COUNTS,
      );
      return;
    case "call": {
      const { command } = activity.call;
      checkpoint.open[activity.id] = command
        ? { ...activity.call, command: excerpt(command) }
        : activity.call;
      tally(checkpoint, activity.call.tool, 1, activity.tokens);
      const ids = Object.keys(checkpoint.open);
      if (ids.length > MAX_OPEN_CALLS) delete checkpoint.open[ids[0] as string];
      return;
    }
    case "result": {
      const call = Object.hasOwn(checkpoint.open, activity.id) && checkpoint.open[activity.id];
      if (!call) return;
      if (!activity.background) delete checkpoint.open[activity.id];
      if (call.agent && !activity.background) checkpoint.agentEndedAt = at;
      tally(checkpoint, call.tool, 0, activity.tokens);
      if (call.command && !activity.refused) recordCommand(checkpoint, call.command, activity.error, at);
      if (activity.error === undefined) recordFiles(checkpoint, call, at);
      return;
    }
    case "agentEnded":
      if (checkpoint.open[activity.id]?.agent) checkpoint.agentEndedAt = at;
      delete checkpoint.open[activity.id];
      return;
    case "todos":
      checkpoint.todos = activity.todos;
      return;
    case "todo": {
      const { id, text, status } = activity;
      const known = checkpoint.todos.find((todo) => todo.id === id);
      if (status === "deleted") checkpoint.todos = checkpoint.todos.filter((todo) => todo !== known);
      else if (known) Object.assign(known, { text: text ?? known.text, status: status ?? known.status });
      else if (text) {
        const others = checkpoint.todos.filter(
          (todo) => !(todo.id.startsWith(CARRIED) && todo.text === text),
        );
        checkpoint.todos = [...others, { id, text, status: status ?? "pending" }];
      }
      return;
    }
    case "compaction":
      Object.assign(checkpoint, { tools: {}, counts: [] });
      return;
    case "note":
      return;
  }
}

function tally({ tools }: Checkpoint, tool: string, calls: number, tokens: number): void {
  const sum = Object.hasOwn(tools, tool) ? tools[tool] : undefined;
  tools[tool] = { calls: (sum?.calls ?? 0) + calls, tokens: (sum?.tokens ?? 0) + tokens };
}

function recordCommand(checkpoint: Checkpoint, command: string, error: string | undefined, at: number): void {
  if (TEST_COMMAND.test(command)) checkpoint.tests = { at, passed: error === undefined };
  if (error !== undefined) checkpoint.failure = { at, command, output: excerpt(error), passedSince: false };
  else if (checkpoint.failure?.command === command) checkpoint.failure.passedSince = true;
}

function recordFiles(checkpoint: Checkpoint, { edits = [], reads = [] }: Call, at: number): void {
  for (const path of edits) {
    const index = checkpoint.edited.findLastIndex((file) => file.path === path);
    if (index >= 0) checkpoint.edited.splice(index, 1);
    if (checkpoint.edited.push({ path, at }) > MAX_EDITED) checkpoint.edited.shift();
  }
  // A file that was only read gives way to one that was edited.
  const wasEdited = () => checkpoint.edited.some(({ path }) => path === checkpoint.workflow?.path);
  const read = reads.findLast(workflowKind);
  const path = edits.findLast(workflowKind) ?? (read && !wasEdited() ? read : undefined);
  const isLeading = (file: string | undefined) => /\.ya?ml$/i.test(file ?? "");
  // ORCHESTRATION.yaml leads the tracker that is kept beside it.
  if (path && (isLeading(path) || !isLeading(checkpoint.workflow?.path)))
    checkpoint.workflow = { path, position: "" };
}

function excerpt(text: string): string {
  return text.length > 2 * EXCERPT ? `${head(text, EXCERPT)}\n…\n${tail(text, EXCERPT)}` : text;
}
