import {
  type HookCallback,
  type Options,
  type Query,
  query,
  type SDKUserMessage,
} from "@anthropic-ai/claude-agent-sdk";
import type { GuardianOptions } from "@context-guardian/core";
import { type Activity, DEFAULT_POLICY } from "@context-guardian/core/internal";
import { WINDOWS } from "../../hosts/claude-code/compaction-rules.ts";
import { type Conversations, conversationsOf, createAdapterGuardian } from "../options.ts";
import { activitiesIn } from "./activities.ts";
import { EVENTS, guardHook, type Hook, recordHooks } from "./hooks.ts";
import { createRelay } from "./relay.ts";
import { permitOurTools, TOOL_PREFIX, toolServer } from "./tools.ts";

export interface AgentSdkOptions extends Omit<GuardianOptions, "limit"> {
  /** A lower limit than the one that the host reports. */
  limit?: number;
}

export interface AgentSdkGuardian extends Conversations {
  /** The SDK's `query`, guarded. Give an `id` to carry one conversation through queries that `resume` it. */
  query(params: { prompt: string | AsyncIterable<SDKUserMessage>; options?: Options; id?: string }): Query;
}

export function createGuardian(settings: AgentSdkOptions = {}): AgentSdkGuardian {
  const { limit, tool = "save_handoff", recallTool = "recall" } = settings;
  // Each step brings the host's own limit.
  const guardian = createAdapterGuardian(
    {
      ...settings,
      limit: limit ?? WINDOWS.standard,
      tool: TOOL_PREFIX + tool,
      recallTool: TOOL_PREFIX + recallTool,
    },
    DEFAULT_POLICY.maxRotations,
  );

  const guardedQuery: AgentSdkGuardian["query"] = ({ prompt, options = {}, id: given }) => {
    const id = given ?? crypto.randomUUID();
    const relay = createRelay(prompt, options.verbatimPrompts ?? false);
    const usage = () => host.getContextUsage({ detail: "summary" });
    const keep = (activities: Activity[]) => guardian.journalOf(id).append(activities);
    const guard = guardHook({ guardian, id, relay, options, limit, usage, keep });
    // The host would swallow a failure, such as a store that is down, and run on unguarded.
    const failLoudly =
      (hook: Hook): HookCallback =>
      (input) =>
        hook(input).catch((error) => {
          relay.fail(error);
          return { continue: false };
        });

    const hooks = { ...options.hooks };
    for (const event of EVENTS) hooks[event] = [...(hooks[event] ?? []), { hooks: [failLoudly(guard)] }];
    hooks.SessionStart?.push({ matcher: "compact", hooks: recordHooks(guardian, id).map(failLoudly) });
    hooks.PreToolUse = [
      ...(hooks.PreToolUse ?? []),
      { matcher: `${TOOL_PREFIX}.*`, hooks: [permitOurTools] },
    ];
    const mcpServers = { ...options.mcpServers, ...toolServer(guardian, id) };
    // The relay marks the caller's prompts as verbatim itself, since its /clear must not be.
    const host = query({
      prompt: relay.input,
      options: { ...options, hooks, mcpServers, verbatimPrompts: false },
    });

    async function* output() {
      try {
        for await (const message of relay.output(host)) {
          await keep(activitiesIn(message));
          yield message;
        }
      } finally {
        if (given === undefined) await guardian.forget(id);
      }
    }
    return withOutput(host, output());
  };

  return { query: guardedQuery, ...conversationsOf(guardian) };
}

/** The query with all its controls, such as `interrupt`, but iterating over `output`. */
function withOutput(host: Query, output: AsyncGenerator): Query {
  const iteration: PropertyKey[] = ["next", "return", "throw", Symbol.asyncIterator];
  return new Proxy(host, {
    get(_, key) {
      const owner = iteration.includes(key) ? output : host;
      const value = Reflect.get(owner, key);
      return typeof value === "function" ? value.bind(owner) : value;
    },
  });
}
