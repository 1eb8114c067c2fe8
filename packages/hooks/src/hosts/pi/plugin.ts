import {
  endsInNoSummary,
  expectsHandoff,
  PROJECT_RECALL_TOOL,
  printable,
} from "@context-guardian/core/internal";
import type { StartSource } from "../../pipeline/host.ts";
import { nodeSystem } from "../../state/node-system.ts";
import { COMMANDS } from "../shared/in-process/commands.ts";
import { fillLine } from "../shared/in-process/fill.ts";
import { createGuard, failureReporter, type Guard, RECALL_FAILED } from "../shared/in-process/guard.ts";
import { limitFrom, type ModelLimit } from "../shared/in-process/host.ts";
import type { Message, Pi, PiContext } from "./api.ts";
import { piHost } from "./host.ts";
import { markWhatWasTyped } from "./inputs.ts";
import { CUSTOM_TYPE, piFormat } from "./messages.ts";
import { ROTATION_SUMMARY, sessionIdIn } from "./rows.ts";

const DEFAULT_RESERVE = 16_384;
const WRITING_TOOLS = ["write", "bash", "powershell", "codemode"];

/** pi calls this anew for each session. */
export default function contextGuardian(pi: Pi): void {
  const system = nodeSystem();
  let guard: Guard<Message> | undefined;
  let stopWatchingSteps: (() => void) | undefined;

  const conversationOf = (context: PiContext, messages: Message[]) => ({
    ...modelLimit(pi, context),
    // A change to the system prompt is a message too, but providers do not get it in that place.
    messages: messages.filter(({ role }) => role !== "system"),
  });

  /** Shows the fill. pi copies its whole session for each `turn_end` handler, so we have one only near a rotation. */
  const refresh = (context: PiContext) =>
    guard?.withContext(async (agent) => {
      const { text, tone } = fillLine(agent);
      if (context.hasUI) context.ui.setStatus(CUSTOM_TYPE, context.ui.theme.fg(tone, text));
      if (agent.policy.afterHandoff === "rotate" && expectsHandoff(agent.snapshot))
        stopWatchingSteps ??= watchSteps();
      else {
        stopWatchingSteps?.();
        stopWatchingSteps = undefined;
      }
    });

  const watchSteps = () =>
    pi.on("turn_end", async ({ outcome, toolResults, entries, context: { contextMessages } }, context) => {
      if (outcome !== "completed" || !toolResults.length) return;
      if (!(await guard?.afterStep(conversationOf(context, contextMessages)))) return;
      return {
        entries: [...entries, { type: "compaction", summary: ROTATION_SUMMARY, firstKeptEntryId: null }],
      };
    });

  markWhatWasTyped(pi);

  pi.on("session_start", async ({ reason }, context) => {
    const { sessionManager, cwd } = context;
    const cannotWrite = () => !pi.getActiveTools().some((tool) => WRITING_TOOLS.includes(tool));
    const plugin = {
      system,
      host: { ...piHost(sessionManager), cannotWrite },
      format: piFormat,
      tellUser: userOf(context),
    };
    if (typeof pi.getSettings !== "function") return failureReporter(plugin)("this pi is too old");
    const [session, transcript = ""] = [sessionManager.getSessionId(), sessionManager.getSessionFile()];
    guard = createGuard(plugin, { session, transcript, cwd, pid: process.pid });
    const parent = sessionManager.getHeader()?.parentSession;
    const source = sourceOf(reason, context);
    await guard.start(source, source === "fork" && parent ? sessionIdIn(parent) : undefined);
    await refresh(context);
  });

  // With `context`, pi would move its later system messages to the front, and the provider's cache would be lost.
  pi.on("context_with_system", async ({ messages }, context) => {
    const stored = context.sessionManager.buildSessionProjection().messages;
    const request = await guard?.beforeRequest(conversationOf(context, stored), messages);
    await refresh(context);
    return request && { messages: request };
  });

  pi.on("agent_before_settle", async ({ entries, context: { contextMessages } }, context) => {
    const content = await guard?.endTurn(conversationOf(context, contextMessages));
    await refresh(context);
    const request = { type: "custom_message", customType: CUSTOM_TYPE, content, display: false };
    return content ? { entries: [...entries, request], continue: true } : undefined;
  });

  pi.on(
    "session_before_compact",
    async ({ reason, customInstructions, branchEntries, preparation }, context) => {
      const conversation = conversationOf(
        context,
        branchEntries.flatMap(({ message }) => message ?? []),
      );
      const asked = { automatic: reason !== "manual", hasInstructions: !!customInstructions?.trim() };
      const { summary, advice } = (await guard?.answerCompaction(conversation, asked)) ?? {};
      if (summary) {
        // A request that was refused as too long leaves a response too.
        const kept = branchEntries.findLast(
          ({ message }) => message?.role === "assistant" && message.stopReason !== "error",
        );
        return {
          compaction: { summary, firstKeptEntryId: kept?.id, tokensBefore: preparation.tokensBefore },
        };
      }
      // An extension cannot add to the summariser's instructions, so the advice ends each part that it reads.
      for (const part of ["messagesToSummarize", "turnPrefixMessages"] as const) {
        const messages = await guard?.forSummariser(preparation[part]);
        const last = messages?.at(-1);
        if (messages && last)
          preparation[part] = advice ? [...messages, piFormat.noteBeside(last, advice)] : messages;
      }
      return undefined;
    },
  );

  pi.on("session_compact", async ({ compactionEntry }, context) => {
    if (!endsInNoSummary(compactionEntry.summary))
      await guard?.afterCompaction(Date.parse(compactionEntry.timestamp), modelLimit(pi, context));
    await refresh(context);
  });

  pi.on("session_shutdown", async ({ reason }) => {
    if (reason !== "reload") await guard?.end(reason === "new" ? "clear" : reason);
  });

  pi.registerTool({
    name: PROJECT_RECALL_TOOL.name,
    label: "Recall",
    description: PROJECT_RECALL_TOOL.description,
    parameters: PROJECT_RECALL_TOOL.inputSchema,
    execute: async (_, input) => ({
      content: [{ type: "text", text: (await guard?.recall(input)) ?? RECALL_FAILED }],
      details: {},
    }),
  });

  for (const [name, command] of Object.entries(COMMANDS)) {
    pi.registerCommand(name, {
      description: `${command.description} (context-guardian)`,
      async handler(args, context) {
        const { toUser, prompt: content } = (await guard?.runCommand(command, args)) ?? {};
        if (toUser) userOf(context)(toUser, "info");
        if (!content) return;
        pi.sendMessage({ customType: CUSTOM_TYPE, content, display: false }, { triggerTurn: true });
        // A headless run ends with its command.
        if (!context.hasUI) await context.waitForIdle();
      },
    });
  }
}

function modelLimit(pi: Pi, context: PiContext): ModelLimit {
  const { model } = context;
  const name = `${model?.provider}/${model?.id}`;
  // A virtual model has the window of whichever model answered last. Asking for that walks the whole session.
  const window = (model?.api === "pi-virtual" ? context.getContextUsage() : model)?.contextWindow ?? 0;
  const {
    enabled = true,
    reserveTokens = DEFAULT_RESERVE,
    modelOverrides,
  } = pi.getSettings().compaction ?? {};
  return {
    model: name,
    limit: limitFrom(window, window - (modelOverrides?.[name]?.reserveTokens ?? reserveTokens), enabled),
  };
}

/** `--continue` and `--fork` also give the reason "startup". */
function sourceOf(reason: string, { sessionManager }: PiContext): StartSource {
  if (reason === "new") return "clear";
  const header = sessionManager.getHeader();
  const first = sessionManager.getEntries().find(({ type }) => type === "message");
  // An extension may name a parent for a new session too. Only a fork has messages that are older than it is.
  if (reason === "fork" || (header?.parentSession && first && first.timestamp < header.timestamp))
    return "fork";
  return reason === "startup" && !first ? "startup" : "resume";
}

function userOf({ hasUI, ui }: PiContext): (text: string, level: "info" | "error") => void {
  return (text, level) => (hasUI ? ui.notify(printable(text), level) : console.error(printable(text)));
}
