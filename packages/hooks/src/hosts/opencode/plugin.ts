import { marked, PROJECT_RECALL_TOOL, printable, TAG } from "@context-guardian/core/internal";
import * as z from "zod/mini";
import { addToJournal } from "../../pipeline/journal.ts";
import { nodeSystem } from "../../state/node-system.ts";
import { COMMANDS, type SlashCommand } from "../shared/in-process/commands.ts";
import {
  type Conversation,
  failureReporter,
  type Plugin,
  RECALL_FAILED,
} from "../shared/in-process/guard.ts";
import { type Client, type Config, dataOf, type Message, type ModelSizes, type Part } from "./api.ts";
import { type DialogEvent, dialogTracker } from "./dialogs.ts";
import { messagesOf, opencodeHost } from "./host.ts";
import { limitOf } from "./limit.ts";
import { endingOf, isSummary, markAsCommand, opencodeFormat } from "./messages.ts";
import type { Tools } from "./permissions.ts";
import { IN_TERMINAL, type Instance, sessionsIn } from "./sessions.ts";
import { storedMessages } from "./stored.ts";

type OfSession = { sessionID: string };
type BusEvent = {
  type: string;
  properties: OfSession &
    Pick<Message["info"], "error"> & { status?: { type: string }; info: Message["info"]; messageID: string };
};

const TRANSFORM = "experimental.chat.messages.transform";
const COMPACTING = "experimental.session.compacting";
const DIALOG_EVENT = /^(?:permission|question)\.(?:asked|replied|rejected)$/;
/** opencode's own requests, for which it may not call the transform. */
const HIDDEN_AGENTS = ["title", "summary", "compaction"];
const LAST_MESSAGES = 4;

export default { id: "context-guardian", server };

async function server(instance: Instance): Promise<object> {
  const { client } = instance;
  const system = nodeSystem();
  const plugin: Plugin<Message> = {
    system,
    host: opencodeHost(client),
    format: opencodeFormat,
    tellUser: userOf(client),
  };
  const report = failureReporter(plugin);
  const sessions = sessionsIn(instance, plugin);
  const trackDialog = dialogTracker(sessions);
  const stored = storedMessages((id) => messagesOf(client, id), report);
  const sizes = new Map<string, ModelSizes | undefined>();
  const modelOfSession = new Map<string, Message["info"]["model"]>();
  /** Sessions whose next transform is on the summariser's input, or whose compaction we were told of. */
  const [summarising, advised, transformed] = [new Set<string>(), new Set<string>(), new Set<string>()];
  /** A turn that fails ends before its error is stored with its message. */
  const failures = new Map<string, Message["info"]["error"]>();
  const running = new Set<Promise<unknown>>();
  const ownCommands = new Map<string, SlashCommand>();
  let config: Config = {};

  /** opencode fails the request if a hook throws. */
  const safely =
    <Args extends unknown[]>(hook: (...args: Args) => Promise<unknown>) =>
    async (...args: Args) => {
      const result = hook(...args).catch(report);
      running.add(result);
      await result;
      running.delete(result);
    };

  async function conversationOf(id: string, messages: Message[]): Promise<Conversation<Message>> {
    const prompt = messages.findLast(({ info }) => info.model)?.info;
    const chosen = prompt?.model ?? modelOfSession.get(id);
    modelOfSession.set(id, chosen);
    const model = `${chosen?.providerID}/${chosen?.modelID}`;
    if (!sizes.has(model)) {
      const { providers } = await dataOf(client.config.providers());
      sizes.set(
        model,
        providers.find((each) => each.id === chosen?.providerID)?.models[chosen?.modelID ?? ""]?.limit,
      );
    }
    return {
      messages,
      model,
      inPlanMode: prompt?.agent === "plan",
      limit: limitOf(sizes.get(model) ?? { context: 0, output: 0 }, config, system.env),
    };
  }

  const missing = (hook: string) => report(`this opencode no longer calls the hook ${hook}`);

  async function afterCompaction(id: string): Promise<void> {
    if (!advised.delete(id)) await missing(COMPACTING);
    const guard = await sessions.known(id);
    const conversation = await conversationOf(id, await messagesOf(client, id, LAST_MESSAGES));
    const summary = conversation.messages.findLast(isSummary);
    if (summary) await guard?.afterCompaction(summary.info.time.created, conversation);
  }

  async function onDialog(event: DialogEvent): Promise<unknown> {
    const { sessionID: id, id: permissionID } = event;
    return permissionID && sessions.allows(id, event)
      ? client.postSessionIdPermissionsPermissionId({
          path: { id, permissionID },
          body: { response: "once" },
        })
      : trackDialog(event);
  }

  async function afterTurn(id: string): Promise<void> {
    // No dialog outlasts its turn, whether or not an event has closed it.
    await trackDialog({ sessionID: id });
    const guard = await sessions.known(id);
    if (!guard) return;
    const messages = await messagesOf(client, id, LAST_MESSAGES);
    // After /compact, the counts before the summary are no longer true.
    if (messages.slice(-1).some(isSummary)) return;
    const text = await guard.endTurn(await conversationOf(id, messages));
    const failure = endingOf(failures.get(id), Date.now());
    if (failure?.type === "apiError") await guard.withContext((context) => addToJournal(context, failure));
    // No hook can hold a turn. A new one can follow it, unless `opencode run` or a parent agent has moved on.
    if (!text || !IN_TERMINAL || sessions.rootOf(id) !== id) return;
    const body = {
      agent: messages.at(-1)?.info.agent,
      model: modelOfSession.get(id),
      parts: [ourPart(text)],
    };
    await client.session.promptAsync({ path: { id }, body });
  }

  const onIdle = (id: string) => afterTurn(id).finally(() => sessions.endIfIdle(id));

  function onDeleted(id: string): Promise<void> {
    stored.removeSession(id);
    return sessions.end(id, "deleted");
  }

  return {
    config: safely(async (loaded: Config) => {
      config = loaded;
      config.command ??= {};
      for (const [name, command] of Object.entries(COMMANDS)) {
        // A command of the user's own keeps its name.
        const free = name in config.command ? `guardian-${name}` : name;
        config.command[free] = {
          description: `${command.description} (context-guardian)`,
          template: "$ARGUMENTS",
        };
        ownCommands.set(free, command);
      }
    }),

    "chat.message": safely(({ sessionID }: OfSession, { message }: { message: { tools?: Tools } }) =>
      sessions.beforePrompt(sessionID, message.tools),
    ),

    [TRANSFORM]: safely(async (_: unknown, { messages }: { messages: Message[] }) => {
      const id = messages.find(({ info }) => info?.sessionID)?.info.sessionID;
      if (!id) return;
      failures.delete(id);
      transformed.add(id);
      const guard = await sessions.guardOf(id);
      const wanted = summarising.delete(id)
        ? await guard.forSummariser(messages)
        : await guard.beforeRequest(await conversationOf(id, await stored.behind(id, messages)), messages);
      // opencode goes on with the same array.
      if (wanted) messages.splice(0, messages.length, ...wanted);
    }),

    "chat.params": safely(async ({ sessionID, agent }: OfSession & { agent: string }) => {
      if (agent === "compaction") summarising.delete(sessionID);
      if (!HIDDEN_AGENTS.includes(agent) && !transformed.has(sessionID)) await missing(TRANSFORM);
    }),

    [COMPACTING]: safely(async ({ sessionID }: OfSession, { context }: { context: string[] }) => {
      summarising.add(sessionID);
      advised.add(sessionID);
      const conversation = await conversationOf(
        sessionID,
        await messagesOf(client, sessionID, LAST_MESSAGES),
      );
      const isAutomatic = !!conversation.messages.at(-1)?.parts.some(({ auto }) => auto);
      const advice = await (await sessions.guardOf(sessionID)).beforeCompaction(isAutomatic, conversation);
      if (advice) context.push(advice);
    }),

    // This gets every streamed word too, so it starts nothing for an event that is not ours.
    event({ event: { type, properties } }: { event: BusEvent }) {
      if (type === "session.status")
        sessions.setBusy(properties.sessionID, properties.status?.type !== "idle");
      else if (type === "message.updated") stored.set(properties.info);
      else if (type === "message.removed") stored.remove(properties.sessionID, properties.messageID);
      else if (type === "session.error") failures.set(properties.sessionID, properties.error);
      else if (type === "session.compacted") return safely(afterCompaction)(properties.sessionID);
      else if (type === "session.idle") return safely(onIdle)(properties.sessionID);
      else if (type === "session.deleted") return safely(onDeleted)(properties.info.id);
      else if (DIALOG_EVENT.test(type)) return safely(onDialog)(properties);
    },

    // A command always sends a prompt, so what is meant for the user goes by way of the agent.
    "command.execute.before": safely(
      async (call: OfSession & { command: string; arguments: string }, { parts }: { parts: Part[] }) => {
        const command = ownCommands.get(call.command);
        if (!command) return markAsCommand(parts, call.command, call.arguments);
        const say = (text: string) =>
          marked(
            "notice",
            `${TAG} The user ran /${call.command}. Tell them its result, and do nothing else:\n${text}`,
          );
        parts.splice(0, parts.length, ourPart(say("It failed.")));
        const guard = await sessions.guardOf(call.sessionID);
        const result = await guard.runCommand(command, call.arguments);
        if (command === COMMANDS.handoff && result?.prompt) sessions.promiseRestore(call.sessionID);
        if (result) parts[0] = ourPart(result.prompt ?? say(result.toUser ?? ""));
      },
    ),

    "shell.env": safely(
      async ({ sessionID }: Partial<OfSession>, { env }: { env: Record<string, string> }) => {
        if (sessionID) env.OPENCODE_SESSION_ID = sessions.rootOf(sessionID);
      },
    ),

    tool: {
      [PROJECT_RECALL_TOOL.name]: {
        description: PROJECT_RECALL_TOOL.description,
        // With JSON Schema in place of zod, opencode would make every argument required.
        args: {
          query: z.optional(z.string()),
          id: z.optional(z.string()),
          page: z.optional(z.number()),
          project: z.optional(z.boolean()),
        },
        execute: async (input: unknown, { sessionID }: OfSession) =>
          (await (await sessions.guardOf(sessionID).catch(report))?.recall(input)) ?? RECALL_FAILED,
      },
    },

    async dispose() {
      // opencode does not wait for `event`.
      await Promise.all(running);
      await sessions.endAll().catch(report);
    },
  };
}

function ourPart(text: string): Part {
  return { type: "text", text, synthetic: true };
}

function userOf(client: Client): Plugin<Message>["tellUser"] {
  return (line, variant) => {
    const message = printable(line);
    if (!IN_TERMINAL) console.error(message);
    // This also reaches a terminal that is attached to `opencode serve`.
    client.tui
      .showToast({ body: { message, variant, duration: variant === "error" ? 20_000 : 6000 } })
      .catch(() => {});
  };
}
