import { print, readPayload } from "../../../runtime/node/stdio.ts";
import type { System } from "../../../runtime/system.ts";
import { nodeSystem } from "../../../state/node-system.ts";
import type { HookAnswer } from "./answer.ts";

/** Answers one event as a process. Whatever goes wrong, it prints nothing, logs the cause and exits 0. */
export async function runHook(
  handle: (system: System, input: unknown) => Promise<HookAnswer>,
): Promise<void> {
  const system = nodeSystem();
  try {
    const answer = await handle(system, (await readPayload()).value);
    if (answer) await print(typeof answer === "string" ? answer : JSON.stringify(answer));
  } catch (error) {
    await system.log(error);
  }
}
