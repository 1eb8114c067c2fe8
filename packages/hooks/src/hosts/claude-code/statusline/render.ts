import { oneLine, SEGMENT_NAMES } from "@context-guardian/core/internal";
import type { System } from "../../../runtime/system.ts";
import type { AgentContext } from "../../../state/context.ts";
import { saveCost } from "../../../state/cost.ts";
import { isUnstored, openContext, unstoredContext } from "../../../state/open-context.ts";
import { claudeCode } from "../host.ts";
import { cacheFile, refreshIfStale } from "./cache.ts";
import { readGauge } from "./gauge.ts";
import { lineOf, wantsColour } from "./paint.ts";
import { parseStatuslinePayload, type StatuslinePayload } from "./payload.ts";
import { SEGMENTS, type SegmentName, type View } from "./segments.ts";

const DEFAULT_SEGMENTS = SEGMENT_NAMES.filter((name) => name !== "time" && name !== "version");
/** COLUMNS is the pane's width, of which the host keeps two cells on each side. */
const MARGIN = 4;

/** The line for a payload. `chosen` is the value of `--segments`. A part that fails is logged and left out. */
export async function render(home: System, input: unknown, chosen?: string): Promise<string> {
  const payload = parseStatuslinePayload(input);
  const context = await openOrUnstored(home, payload);
  const { system } = context;
  const names =
    chosen === undefined ? (context.policy.statusline.segments ?? DEFAULT_SEGMENTS) : namesIn(chosen);
  const logged = (error: unknown) => system.log(error).then(() => undefined);
  const gauge = await readGauge(context, payload).catch(logged);
  if (payload.cost && !isUnstored(context))
    await saveCost(system, context.session.id, payload.cost).catch(logged);
  const cache = isUnstored(context)
    ? undefined
    : await cacheFile(system, context.session.id).read().catch(logged);

  let usesFacts = false;
  const facts = () => {
    usesFacts = true;
    return cache?.facts ?? {};
  };
  const view: View = { payload, gauge, facts, now: Date.now() };
  const drawn = new Map(names.map((name) => [name, SEGMENTS[name as SegmentName](view)]));
  if (usesFacts && !isUnstored(context)) await refreshIfStale(context, cache).catch(logged);

  const inOrder = (order: Iterable<string>) => [...order].flatMap((name) => drawn.get(name) ?? []);
  const columns = Number(system.env.COLUMNS);
  return lineOf(inOrder(drawn.keys()), inOrder(Object.keys(SEGMENTS)), {
    colour: wantsColour(system.env),
    width: columns > 0 ? Math.max(1, columns - MARGIN) : Infinity,
  });
}

/** If the session cannot be stored, the transcript and the payload still give the percent. */
async function openOrUnstored(
  system: System,
  { session, transcript, folder }: StatuslinePayload,
): Promise<AgentContext> {
  const { env, home } = system;
  const cwd = env.CLAUDE_PROJECT_DIR || folder || home;
  const pid = Number(env.CLAUDE_PID) || undefined;
  const context =
    session && (await openContext(system, claudeCode, { session, cwd, transcript, pid }).catch(system.log));
  return context || unstoredContext(system, claudeCode, cwd, transcript);
}

function namesIn(list: string): string[] {
  const names = list
    .toLowerCase()
    .split(/[\s,]+/)
    .filter(Boolean);
  const unknown = names.length ? names.find((name) => !Object.hasOwn(SEGMENTS, name)) : "";
  if (unknown === undefined) return names;
  throw new Error(`"${oneLine(unknown, 30)}" is not a segment; there are ${SEGMENT_NAMES.join(", ")}`);
}
