import { basename } from "node:path";
import { oneLine } from "@context-guardian/core/internal";
import { bandOf, type Style, shortId, type TaskRow, type TaskState } from "@context-guardian/hooks/internal";

export type ColumnName = keyof typeof COLUMNS;

export interface Column {
  text(row: TaskRow, now: number): string;
  style?(row: TaskRow): Style;
  align?: "right";
  /** Longer texts are cut to this many cells. */
  widest?: number;
}

const STATE_STYLES: Record<TaskState, Style> = {
  running: "cyan",
  blocked: "orange",
  done: "green",
  stopped: "red",
  died: "red",
  ended: "dim",
};

const UNKNOWN = "-";
const BAR = 5;
const dim = (): Style => "dim";

/** From left to right, by their headings. */
export const COLUMNS: Record<
  "ID" | "STATE" | "TASK" | "WORKTREE" | "HOST" | "FILL" | "CTX" | "HANDOFF" | "COST" | "ACTIVE",
  Column
> = {
  ID: { text: ({ session }) => shortId(oneLine(session)), style: dim },
  STATE: { text: ({ state }) => state, style: ({ state }) => STATE_STYLES[state] },
  TASK: { text: ({ task }) => task || "(no prompt yet)", widest: 70 },
  WORKTREE: { text: worktreeName, widest: 30 },
  HOST: { text: ({ host }) => oneLine(host), style: dim },
  FILL: { text: fillBar, style: ({ fill }) => (fill ? bandOf(fill.tokens, fill.thresholds) : "dim") },
  CTX: { text: ({ contexts }) => `${contexts}`, align: "right" },
  HANDOFF: { text: ({ handoffSavedAt }, now) => ageOf(handoffSavedAt, now), align: "right" },
  COST: { text: ({ cost }) => (cost === null ? UNKNOWN : formatCost(cost)), align: "right" },
  ACTIVE: { text: ({ activeAt }, now) => ageOf(activeAt, now), style: dim, align: "right" },
};

/** These columns are dropped as soon as they would take much room from the task. */
export const MINOR_COLUMNS: ColumnName[] = ["ACTIVE", "HOST"];
/** A narrow terminal loses the others in this order. The state and the task always stay. */
export const DROP_ORDER: ColumnName[] = ["ID", "HANDOFF", "CTX", "COST", "WORKTREE", "FILL"];

export function formatCost(dollars: number): string {
  return `$${dollars.toFixed(2)}`;
}

function worktreeName({ worktree, worktreeRemoved }: TaskRow): string {
  const name = oneLine(basename(worktree) || worktree);
  return worktreeRemoved ? `${name} (removed)` : name;
}

function fillBar({ fill }: TaskRow): string {
  if (!fill) return `${"░".repeat(BAR)} ${UNKNOWN.padStart(3)}`;
  const percent = Math.min(100, Math.max(1, Math.floor(fill.percent)));
  return `${"█".repeat(Math.round((percent * BAR) / 100)).padEnd(BAR, "░")} ${`${percent}%`.padStart(3)}`;
}

function ageOf(time: string | null, now: number): string {
  if (!time) return UNKNOWN;
  const minutes = Math.floor((now - Date.parse(time)) / 60_000);
  if (minutes < 1) return "<1m ago";
  if (minutes < 120) return `${minutes}m ago`;
  return minutes < 48 * 60 ? `${Math.floor(minutes / 60)}h ago` : `${Math.floor(minutes / 1440)}d ago`;
}
