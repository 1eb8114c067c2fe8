import stringWidth from "string-width";
import { expect, test } from "vitest";
import { tableOf } from "./table.ts";

const NOW = Date.parse("2026-01-02T12:00:00Z");
const thresholds = { headsUp: 75, windDown: 85, emergency: 95 };
const row = (fields) => ({
  session: "876d1bf6-0000-4000",
  host: "claude-code",
  task: "Add a discount",
  worktree: "/code/shop",
  worktreeRemoved: false,
  state: "running",
  question: null,
  reason: null,
  fill: { tokens: 62, limit: 100, percent: 62, thresholds },
  contexts: 3,
  handoffSavedAt: "2026-01-02T09:00:00Z",
  cost: 1.5,
  activeAt: "2026-01-02T11:55:00Z",
  ...fields,
});
const rows = [
  row({}),
  row({
    task: "カートに割引を追加して、テストを実行する".repeat(4),
    worktree: "/code/店舗",
    host: "codex",
    cost: null,
  }),
  row({
    task: "Cafe\u0301 👨‍👩‍👧 ❤️ ".repeat(9),
    state: "blocked",
    question: "どの色にしますか ".repeat(12),
    fill: null,
  }),
  row({
    state: "died",
    worktree: `/code/${"long-".repeat(20)}`,
    worktreeRemoved: true,
    handoffSavedAt: null,
  }),
];
const table = (width, height = Infinity, colour = false) =>
  tableOf({ rows, hasOlder: false, failures: [] }, { width, colour }, height, NOW);

test("no line is wider than the terminal, and the whole question is shown", () => {
  for (const width of [16, 23, 40, 59, 80, 81, 120, 200]) {
    expect(Math.max(...table(width, Infinity, true).map((line) => stringWidth(line)))).toBeLessThanOrEqual(
      width,
    );
    expect(table(width).join("").match(/か/g)).toHaveLength(12);
  }
});

test("columns line up under wide and combining characters", () => {
  const bars = table(100).flatMap((line) => /^.*?(?=[█░]|FILL)/.exec(line)?.[0] ?? []);
  expect(bars).toHaveLength(5);
  expect(new Set(bars.map((start) => stringWidth(start))).size).toBe(1);
});

test("80 columns hold what matters, and a narrow pane the state and the task", () => {
  expect(table(80)[1]).toMatch(/^876d1bf6 +running +Add a discount +shop +███░░ 62% +3 +3h ago +\$1\.50$/);
  expect(table(80).at(-1)).toBe("4 tasks: 2 running, 1 blocked, 1 died. Cost, where known: $4.50.");
  expect(table(30)[1]).toBe("running  Add a discount");
});

test("it keeps to a height", () => {
  expect(table(80, 6)).toHaveLength(6);
  expect(table(80, 6)[3]).toBe("…");
});
