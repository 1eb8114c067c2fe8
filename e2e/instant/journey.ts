import { mkdirSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { timesIn } from "../record/conversation.ts";
import { bash, handoff, type Move, save, work } from "../rig/agent.ts";
import type { Sandbox } from "../rig/sandbox.ts";
import type { Request } from "../rig/scripted-model.ts";

export const TASK = "Add a discount to the cart, and never touch the tax code.";
export const INSTANT = { CONTEXT_GUARDIAN_COMPACTION: "instant" };
export const SKILL = "---\nname: deploy\ndescription: Deploys the shop\n---\nAlways deploy blue-green.\n";
export const NO_SUMMARY = "compacted without a summary";

/** To a saved handoff. */
export function saved(limit: number, mark: string): Move[] {
  return [work(20_000), work(Math.round(limit * 0.86)), save(Math.round(limit * 0.87), handoff(mark))];
}

/** A step with parallel tools and a long output, which only the host's own messages hold whole. */
export function lastStep(tokens: number, mark: string): Move {
  return {
    tokens,
    text: `Checking ${mark}.`,
    tools: [bash(`seq -f '${mark}-%g' 900`), bash("echo beside it")],
  };
}

/** Puts a folder where the journal's newest part should be. A file that was only damaged would be made again. */
export function breakJournal({ state }: Sandbox): void {
  const names = readdirSync(state, { recursive: true, encoding: "utf8" });
  const path = join(state, names.find((name) => name.endsWith("checkpoint.json")) ?? "");
  rmSync(path);
  mkdirSync(path);
}

export function kinds(requests: Request[]): string[] {
  return [...new Set(requests.map(({ kind }) => kind))].sort();
}

/** The request holds one record, with this handoff, and the latest step, and none of the steps before it. */
export function expectInstant({ text }: Request, mark: string): void {
  expect(timesIn(text, NO_SUMMARY)).toBe(1);
  expect(timesIn(text, "[context-guardian:restore]")).toBe(1);
  expect(text.includes(`# Handoff ${mark}`)).toBe(true);
  expect(text.includes(Array.from({ length: 900 }, (_, i) => `${mark}-${i + 1}`).join("\n"))).toBe(true);
  expect(text.includes('"command":"echo working"')).toBe(false);
}
