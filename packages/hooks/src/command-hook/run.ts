import type { HookHost } from "../pipeline/host.ts";
import type { CountPatterns } from "../quiet-step/allowance.ts";
import { handleWithAllowance } from "../quiet-step/handle.ts";
import { print, readPayload } from "../runtime/node/stdio.ts";
import { nodeSystem } from "../state/node-system.ts";
import type { HookAnswer } from "./answer.ts";

/** Answers one event as a process. Whatever goes wrong, it prints nothing, logs the cause and exits 0. */
export async function runHook<Payload>(
  host: HookHost<Payload, HookAnswer>,
  patterns: CountPatterns,
): Promise<void> {
  const system = nodeSystem();
  try {
    const answer = await handleWithAllowance(system, host, patterns, (await readPayload()).value);
    if (answer) await print(typeof answer === "string" ? answer : JSON.stringify(answer));
  } catch (error) {
    await system.log(error);
  }
}
