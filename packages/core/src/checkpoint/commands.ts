const TEST_COMMAND =
  /(?:^|[;&|(]\s*)(?:\w+=\S* +){0,8}(?:(?:npx|bunx|pnpm(?: exec)?|yarn|uv run|poetry run|bundle exec|python3? -m|timeout \S+) +)?(?:(?:npm|pnpm|yarn|bun)(?: +-\S+){0,4} +(?:run +)?test|(?:cargo|go|dotnet|swift|mix|deno|make|mvn|\.\/gradlew|gradle) +(?:test|nextest)|vitest|jest|mocha|pytest|unittest|rspec|phpunit|ctest|bats|tox|node +--test)(?![\w.-])/m;

export function runsTests(command: string): boolean {
  return TEST_COMMAND.test(command);
}

/** Programs whose exit status is an answer: an error means "no" or "nothing found". */
const QUESTION =
  /^(?:xargs +)?(?:[ef]?grep|rg|ag|ack|git +(?:grep|diff|check-ignore)|test|\[\[?|diff|cmp|which|type|command +-v|pgrep|pidof|lsof)(?: |$)/;
const HARMLESS = /^(?:cd|echo|ls|cat|head|tail|wc|stat|find)(?: |$)/;

/** Whether a command that exited with an error was only looking for something. */
export function isLookup(command: string): boolean {
  const unquoted = command.replace(/"(?:[^"\\]|\\.)*"|'[^']*'/g, '""');
  const last =
    unquoted
      .trim()
      .split(/[;\n]|\|\|?/)
      .at(-1) ?? "";
  // Any part of `a && b` may be the one that failed.
  const parts = last.split("&&").map((part) => part.trim());
  const isQuestion = (part: string) =>
    QUESTION.test(part) || (HARMLESS.test(part) && part.includes("2>/dev/null"));
  return parts.some(isQuestion) && parts.every((part) => isQuestion(part) || HARMLESS.test(part));
}

/**
 * The steps of `a && b`, to tell when a command has been run again, in one line or in several. Pipes,
 * redirections, `cd` and `echo` are left out.
 */
export function stepsOf(command: string): string[] {
  const steps = command
    .replace(/^\s*cd [^;&\n]+(?:;|\n)/, "")
    .split(/&&(?:\s*\\\n)?/)
    .map((step) =>
      step
        .trim()
        .replace(/ (?:2?>|\|(?!\|))[^\n]*$/, "")
        .trim(),
    );
  const essential = steps.filter((step) => !/^(?:cd|echo) [^;\n]*$/.test(step));
  return essential.length ? essential : steps;
}
