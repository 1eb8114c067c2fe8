import type {
  HookInput,
  Options,
  SDKControlGetContextUsageResponse,
  SyncHookJSONOutput,
} from "@anthropic-ai/claude-agent-sdk";
import { type Advice, estimateTokens } from "@context-guardian/core";
import {
  type Activity,
  isOurPrompt,
  pinsAfterClear,
  roomInParts,
  splitRecord,
} from "@context-guardian/core/internal";
import { ABILITIES, HOOKS } from "../../hosts/claude-code/abilities.ts";
import { refusalFor, withPercentOverride } from "../../hosts/claude-code/compaction-rules.ts";
import { authorsIn } from "../../hosts/claude-code/prompts.ts";
import { countsOf } from "../../hosts/claude-code/usage.ts";
import { activitiesFrom } from "../../pipeline/transcript/authors.ts";
import type { AdapterGuardian } from "../options.ts";
import { withUnseenResults } from "../rotation.ts";
import { activitiesAtStart } from "./activities.ts";
import type { Relay } from "./relay.ts";

export interface GuardedQuery {
  guardian: AdapterGuardian;
  id: string;
  relay: Relay;
  /** The caller's options for the SDK. */
  options: Options;
  /** The caller's own limit, if it gave one. */
  limit: number | undefined;
  usage(): Promise<SDKControlGetContextUsageResponse>;
  /** Adds to the conversation's journal. */
  keep(activities: Activity[]): Promise<void>;
}

export const EVENTS = ["UserPromptSubmit", "PostToolBatch", "SessionStart"] as const;

export type Hook = (input: HookInput) => Promise<SyncHookJSONOutput>;

/** The callbacks for the end of a compaction. The host caps what each may say, so each brings a part of the record. */
export function recordHooks(guardian: AdapterGuardian, id: string): Hook[] {
  const partsOfRecord = async () => {
    const record = await guardian.reset(id, { cause: "compaction" }, roomInParts(HOOKS, ABILITIES.room));
    return splitRecord(record, HOOKS, ABILITIES.room);
  };
  let latest: { parts: Promise<string[]>; taken: Set<number> } | undefined;
  return Array.from({ length: HOOKS }, (_, place) => async (input) => {
    if (input.agent_id) return {};
    // A callback that is called again is called for the next compaction.
    if (!latest || latest.taken.has(place)) latest = { parts: partsOfRecord(), taken: new Set() };
    latest.taken.add(place);
    const additionalContext = (await latest.parts)[place];
    return additionalContext
      ? { hookSpecificOutput: { hookEventName: "SessionStart", additionalContext } }
      : {};
  });
}

/** The callback for each of `EVENTS`. */
export function guardHook(query: GuardedQuery): Hook {
  const { guardian, id, relay, options } = query;
  const env = options.env ?? process.env;
  let mayRotate: boolean | undefined;

  async function measure(added: number, typed = false): Promise<Advice> {
    const { totalTokens, maxTokens, apiUsage, autoCompactThreshold, isAutoCompactEnabled } =
      await query.usage();
    const threshold = isAutoCompactEnabled && autoCompactThreshold;
    const hostLimit = threshold
      ? withPercentOverride(threshold, env)
      : refusalFor(maxTokens, { env, version: undefined });
    const limit = Math.min(hostLimit, query.limit ?? Infinity);
    // The total holds the results just returned. With no count from the API, it is the host's estimate.
    const { used } = countsOf(apiUsage);
    const pending = Math.max(0, totalTokens + added - (used || (await guardian.status(id)).tokens));
    // With no handoff, the host's summary is better than a context that holds the prompts alone.
    const hostCompacts = !!threshold && limit === hostLimit;
    return guardian.step(id, { used, pending, limit, hostCompacts, typed });
  }

  /** `/clear` would renew the budget, and would drop the prompts of a session that we have not seen. */
  async function isSafeToRotate(): Promise<boolean> {
    const { tokens, resets } = await guardian.status(id);
    const resumesUnseenSession = (options.resume || options.continue) && tokens === 0 && resets === 0;
    return options.maxBudgetUsd === undefined && !resumesUnseenSession;
  }

  async function keepOnlyPins(): Promise<string | undefined> {
    const journal = guardian.journalOf(id);
    const pins = await journal.pins();
    await guardian.forget(id);
    if (pins.length) await journal.startAfresh(pins);
    return pinsAfterClear(await journal.read());
  }

  return async (input) => {
    // The host reports only the main conversation's count, which says nothing of a subagent's.
    if (input.agent_id) return {};
    if (mayRotate === undefined) {
      mayRotate = await isSafeToRotate();
      await query.keep(activitiesAtStart(options));
    }
    const tell = (additionalContext: string | undefined) =>
      additionalContext
        ? ({
            hookSpecificOutput: { hookEventName: input.hook_event_name, additionalContext },
          } as SyncHookJSONOutput)
        : {};

    switch (input.hook_event_name) {
      case "UserPromptSubmit": {
        const said = isOurPrompt(input.prompt) ? undefined : authorsIn(input.prompt, "submitted");
        if (said) await query.keep(activitiesFrom(said, Date.now()));
        return tell((await measure(estimateTokens(input.prompt), !!said?.typed)).message);
      }
      case "PostToolBatch": {
        const advice = await measure(0);
        const lastStep = input.tool_calls.map((call) => ({
          tool: call.tool_name,
          input: call.tool_input,
          output: call.tool_response,
        }));
        const opening = async () =>
          withUnseenResults(guardian, id, {
            record: await guardian.reset(id),
            lastStep,
            tokens: advice.tokens,
          });
        const rotates = advice.resetDue && mayRotate && relay.request(opening);
        return rotates ? { continue: false } : tell(advice.message);
      }
      case "SessionStart":
        // The caller's own /clear changes the subject.
        return input.source === "clear" && !relay.cleared() ? tell(await keepOnlyPins()) : {};
      default:
        return {};
    }
  };
}
