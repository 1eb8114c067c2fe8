import { execFileSync } from "node:child_process";
import { expect } from "vitest";
import { bash, handoff, type Move, save, work } from "../rig/agent.ts";
import { cli } from "../rig/process.ts";
import type { Sandbox } from "../rig/sandbox.ts";

export const TASK = "Add a discount to the cart, and never touch the tax code.";

export async function install(box: Sandbox, host: string): Promise<string> {
  const { status, stdout, stderr } = await cli(box, ["install", "--host", host, "--yes"]);
  expect(stderr).toBe("");
  expect(status).toBe(0);
  return stdout;
}

/** From an empty context to a saved handoff, by way of parallel tools, a failing command and an empty file. */
export function climb(limit: number, mark: string): Move[] {
  const at = (percent: number) => Math.round((limit * percent) / 100);
  return [
    work(at(15)),
    work(at(77)),
    work(at(86)),
    { tokens: at(87), tools: [bash("echo one"), bash("echo two"), bash("echo no coupon; exit 3")] },
    save(at(88), ""),
    save(at(90), handoff(mark)),
  ];
}

/** What is heard after each move of `climb`. */
export const CLIMB: string[] = ["-", "headsUp", "due", "again", "again", "saved"];

export function gitStatus({ project, env }: Sandbox): string {
  return execFileSync("git", ["status", "--porcelain"], { cwd: project, env, encoding: "utf8" });
}
