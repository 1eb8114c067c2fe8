import { bestLimit, type Limit } from "@context-guardian/core/internal";
import type { AgentContext } from "../../state/context.ts";
import { cameEarly } from "../../state/learned-limits.ts";
import type { Measurement } from "../../state/measurement.ts";
import type { KnownLimit } from "../../state/session.ts";
import type { Fill } from "../status.ts";
import type { RecordedContext } from "./timeline.ts";

/**
 * The limits that could have been known in a past context, for `bestLimit` to choose from as its count rises.
 * @param latest Measures the end of the conversation, by when the model may have changed and more has been learned.
 * @param earlier The contexts that had ended by then.
 */
export async function limitsOf(
  context: AgentContext,
  latest: Fill,
  past: RecordedContext,
  earlier: RecordedContext[],
): Promise<[Limit, ...Limit[]]> {
  const expected = await expectedLimit(context, latest, past);
  if (expected.source === "config") return [expected];

  const { model = "", steps } = past;
  const lessons = earlier.flatMap(({ model: its, ending }): Limit | [] =>
    its === past.model && ending?.automatic && ending.tokens
      ? { tokens: ending.tokens, atLimit: "compacts", source: "learned" }
      : [],
  );
  const first = lessons.reduce(
    (limit, lesson) => (cameEarly(lesson.tokens, limit) ? lesson : limit),
    expected,
  );
  const passed = steps.reduce((most, { used }) => Math.max(most, used), 0);
  if (bestLimit([first], passed) === first) return [first];
  const known: KnownLimit = { ...expected, source: "revised", window: latest.window.tokens, passed };
  const revised = await measureModel(context, model, { [model]: known });
  return [first, expected, ...lessons.slice(-1), revised.unlearned];
}

async function expectedLimit(context: AgentContext, latest: Fill, past: RecordedContext): Promise<Limit> {
  const { model = "", steps } = past;
  const other = latest.model?.startsWith(model)
    ? undefined
    : await measureModel(context, model, context.session.limits);
  const { limit, unlearned } = other && other.limit.source !== "assumed" ? other : latest;
  // What is stored may have been learned from this very context's end. Only our own notes show that it was in force.
  const expected = limit.source === "learned" && !steps.some(({ notes }) => notes.length) ? unlearned : limit;
  return expected.source === "revised" ? (await measureModel(context, model, {})).unlearned : expected;
}

/** What the host's rules give for a model, with no transcript to go by. */
function measureModel(
  context: AgentContext,
  model: string,
  limits: Record<string, KnownLimit>,
): Promise<Measurement> {
  return context.host.measure({ ...context, session: { ...context.session, model, transcript: "", limits } });
}
