const TEST_COMMAND =
  /(?:^|[;&|(]\s*)(?:\w+=\S* +){0,8}(?:(?:npx|bunx|pnpm(?: exec)?|yarn|uv run|poetry run|bundle exec|python3? -m|timeout \S+) +)?(?:(?:npm|pnpm|yarn|bun)(?: +-\S+){0,4} +(?:run +)?test|(?:cargo|go|dotnet|swift|mix|deno|make|mvn|\.\/gradlew|gradle) +(?:test|nextest)|vitest|jest|mocha|pytest|unittest|rspec|phpunit|ctest|bats|tox|node +--test)(?![\w.-])/m;

export function runsTests(command: string): boolean {
  return TEST_COMMAND.test(command);
}
