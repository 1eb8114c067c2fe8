import { writeSync } from "node:fs";
import type { System } from "../system.ts";
import { readPayload } from "./stdin.ts";
import { nodeSystem } from "./system.ts";

/** JSON, plain text, or nothing. */
export type Answer = object | string | undefined;

export type Hook = (system: System, payload: unknown) => Promise<Answer>;

/** Runs a hook as a process. Whatever goes wrong, it prints nothing, logs the cause and exits 0. */
export async function runHook(hook: Hook): Promise<void> {
  const system = nodeSystem();
  try {
    const answer = await hook(system, (await readPayload()).value);
    if (answer) await print(system, typeof answer === "string" ? answer : JSON.stringify(answer));
  } catch (error) {
    await system.log(error);
  }
}

/** `process.stdout` is as slow to load as `process.stdin`. */
export async function print(system: System, text: string): Promise<void> {
  for (let rest = Buffer.from(`${text}\n`); rest.length; ) {
    try {
      rest = rest.subarray(writeSync(1, rest));
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "EAGAIN") throw error;
      await system.sleep(1);
    }
  }
}
