const TEST_COMMAND =
  /(?:^|[;&|(]\s*)(?:\w+=\S* +){0,8}(?:(?:npx|bunx|pnpm(?: exec)?|yarn|uv run|poetry run|bundle exec|python3? -m|timeout \S+) +)?(?:(?:npm|pnpm|yarn|bun)(?: +-\S+){0,4} +(?:run +)?test|(?:cargo|go|dotnet|swift|mix|deno|make|mvn|\.\/gradlew|gradle) +(?:test|nextest)|vitest|jest|mocha|pytest|unittest|rspec|phpunit|ctest|bats|tox|node +--test)(?![\w.-])/m;

export function runsTests(command: string): boolean {
  return TEST_COMMAND.test(command);
}

/** Programs that only look. When one exits with an error, its answer was "no" or "not there". */
const LOOKUP =
  /^(?:xargs +)?(?:[ef]?grep|rg|ag|ack|git +(?:grep|diff|check-ignore|ls-files)|find|fd|ls|cat|head|tail|wc|stat|test|\[\[?|diff|cmp|which|type|command +-v|pgrep|pidof|lsof)(?: |$)/;

/** Whether the program that gave a command its exit status was only looking for something. */
export function isLookup(command: string): boolean {
  const unquoted = command.replace(/"(?:[^"\\]|\\.)*"|'[^']*'/g, '""');
  const last =
    unquoted
      .trim()
      .split(/[;\n]|\|\|?/)
      .at(-1) ?? "";
  // Any part of `a && b` may be the one that failed.
  const parts = last.split("&&").map((part) => part.trim());
  return (
    parts.some((part) => LOOKUP.test(part)) &&
    parts.every((part) => LOOKUP.test(part) || /^(?:cd|echo)\b/.test(part))
  );
}

/** A command without the `cd` before it and the pipes and redirections after it, to tell when it is run again. */
export function coreOf(command: string): string {
  return command
    .replace(/^\s*cd [^;&\n]+(?:&&|;|\n)/, "")
    .replace(/ (?:2?>|\|(?!\|))[^\n]*$/, "")
    .trim();
}
