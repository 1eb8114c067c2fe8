import type {
  HookInput,
  Options,
  SDKControlGetContextUsageResponse,
  SyncHookJSONOutput,
} from "@anthropic-ai/claude-agent-sdk";
import { type Advice, estimateTokens } from "@context-guardian/core";
import { isOurPrompt } from "@context-guardian/core/internal";
import { refusalFor, withPercentOverride } from "../../hosts/claude-code/compaction-rules.ts";
import { typedPart } from "../../hosts/claude-code/prompts.ts";
import { type Embedded, isUnknown } from "../options.ts";
import { rotate } from "../rotation.ts";
import type { Relay } from "./relay.ts";

/** One guarded query. */
export interface Run {
  guardian: Embedded;
  id: string;
  relay: Relay;
  /** The caller's options for the SDK. */
  options: Options;
  /** The caller's own limit, if it gave one. */
  limit: number | undefined;
  usage(): Promise<SDKControlGetContextUsageResponse>;
}

/** Past this many characters, the host replaces a hook's context with a preview. */
const HOOK_ROOM = 10_000;

export const EVENTS = ["UserPromptSubmit", "PostToolBatch", "SessionStart"] as const;

/** The callback for each of `EVENTS`. */
export function guardHook(run: Run): (input: HookInput) => Promise<SyncHookJSONOutput> {
  const { guardian, id, relay, options } = run;
  const env = options.env ?? process.env;
  let mayRotate: boolean | undefined;

  async function measure(added: number, typed = false): Promise<Advice> {
    const { totalTokens, maxTokens, apiUsage, autoCompactThreshold, isAutoCompactEnabled } =
      await run.usage();
    const threshold = isAutoCompactEnabled && autoCompactThreshold;
    const hostLimit = threshold
      ? withPercentOverride(threshold, env)
      : refusalFor(maxTokens, { env, release: undefined });
    const limit = Math.min(hostLimit, run.limit ?? Infinity);
    // The total holds the results just returned. With no count from the API, it is the host's estimate.
    const used =
      apiUsage &&
      apiUsage.input_tokens + apiUsage.cache_creation_input_tokens + apiUsage.cache_read_input_tokens;
    const pending = Math.max(0, totalTokens + added - (used || (await guardian.status(id)).tokens));
    // With no handoff, the host's summary is better than a context that holds the prompts alone.
    const hostCompacts = !!threshold && limit === hostLimit;
    return guardian.step(id, { used, pending, limit, hostCompacts, typed });
  }

  /** `/clear` would renew the budget, and would drop the prompts of a session that we have not seen. */
  async function isSafeToRotate(): Promise<boolean> {
    const isStranger = (options.resume || options.continue) && isUnknown(await guardian.status(id));
    return options.maxBudgetUsd === undefined && !isStranger;
  }

  return async (input) => {
    // The host reports only the main conversation's count, which says nothing of a subagent's.
    if (input.agent_id) return {};
    mayRotate ??= await isSafeToRotate();
    const tell = (additionalContext: string | undefined) =>
      additionalContext
        ? ({
            hookSpecificOutput: { hookEventName: input.hook_event_name, additionalContext },
          } as SyncHookJSONOutput)
        : {};

    switch (input.hook_event_name) {
      case "UserPromptSubmit": {
        const typed = isOurPrompt(input.prompt) ? undefined : typedPart(input.prompt);
        if (typed) await guardian.prompt(id, typed);
        return tell((await measure(estimateTokens(input.prompt), !!typed)).message);
      }
      case "PostToolBatch": {
        const advice = await measure(0);
        const last = input.tool_calls.map((call) => ({
          tool: call.tool_name,
          input: call.tool_input,
          output: call.tool_response,
        }));
        const rotates =
          advice.resetDue && mayRotate && relay.request(() => rotate(guardian, id, advice, last));
        return rotates ? { continue: false } : tell(advice.message);
      }
      case "SessionStart":
        if (input.source === "compact") {
          return tell(await guardian.reset(id, { cause: "compaction", room: HOOK_ROOM }));
        }
        // The caller's own /clear changes the subject.
        if (input.source === "clear" && !relay.cleared()) await guardian.forget(id);
        return {};
      default:
        return {};
    }
  };
}
