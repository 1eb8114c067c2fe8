import { tokensInText } from "@context-guardian/core/internal";
import { handleEvent } from "../../../pipeline/handle-event.ts";
import type { EventHost, HookHost, HostEvent } from "../../../pipeline/host.ts";
import type { System } from "../../../runtime/system.ts";
import type { AgentContext } from "../../../state/context.ts";
import { allowancePath, type CountPatterns, leaveAllowance } from "./allowance.ts";

/**
 * The events that leave an allowance. The end of a turn leaves none: it cannot restore a record, so what it finds
 * in the transcript must be found again by the next prompt.
 */
const LEAVE_ALLOWANCE: Array<HostEvent["type"]> = ["step", "prompt"];

/**
 * The pipeline, for a host whose frequent events first pass `check.sh`. It counts the results that the shell let
 * through, and afterwards leaves the shell a new allowance.
 */
export async function handleWithAllowance<Payload, Answer>(
  system: System,
  host: HookHost<Payload, Answer>,
  patterns: CountPatterns,
  input: unknown,
): Promise<Answer | undefined> {
  const parsed = host.parse(system, input);
  if (!parsed) return undefined;
  const { address, event, payload } = parsed;
  const files = new Map<string, boolean>();
  const transcriptSize = (await system.stat(address.transcript).catch(() => undefined))?.size ?? 0;
  const counting = !address.agent && event.type === "step" ? withSkippedResults(host) : host;

  const { outcome, measured } = await handleEvent(trackingFiles(system, files), counting, parsed);
  if (measured && !address.agent && LEAVE_ALLOWANCE.includes(event.type)) {
    await system.remove(tallyPath(measured.context)).catch(() => {});
    // Without an allowance the next step starts Node, and that is all.
    await leaveAllowance({ ...measured, transcriptSize, files }, patterns).catch(() => {});
  }
  return outcome && host.answer(outcome, payload);
}

function withSkippedResults<Payload>(host: EventHost<Payload>): EventHost<Payload> {
  return {
    ...host,
    async measure(context, payload) {
      const measurement = await host.measure(context, payload);
      if (payload) measurement.reading.pending += await skippedTokens(context, measurement.reading.used);
      return measurement;
    },
  };
}

/** A line for each tool that the shell has seen: its response's count, and its payload's bytes. */
function tallyPath(context: AgentContext): string {
  return `${allowancePath(context)}.tally`;
}

/** The results of this response's other tools, which reach the transcript only when all of them have ended. */
async function skippedTokens(context: AgentContext, used: number | null): Promise<number> {
  const tally = (await context.system.read(tallyPath(context)).catch(() => "")) ?? "";
  const lines = [...tally.matchAll(/^(\d+) (-?\d{1,5})$/gm)].filter(([, count]) => Number(count) === used);
  return Math.max(0, tokensInText(lines.reduce((sum, [, , bytes]) => sum + Number(bytes), 0)));
}

/** Whatever a full step reads could change its answer, so the shell is told to watch just those files. */
function trackingFiles(system: System, files: Map<string, boolean>): System {
  const noted = <Found>(path: string, found: Found): Found => {
    if (!/\.(lock|tmp|tally)$/.test(path)) files.set(path, found !== undefined);
    return found;
  };
  return {
    ...system,
    stat: async (path) => noted(path, await system.stat(path)),
    read: async (path) => noted(path, await system.read(path)),
    async rename(from, to) {
      await system.rename(from, to);
      noted(to, true);
    },
  };
}
