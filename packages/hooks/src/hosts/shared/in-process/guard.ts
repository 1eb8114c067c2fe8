import { kindOfNote, NO_SUMMARY, standingPlanMode, TAG } from "@context-guardian/core/internal";
import { answerRecall } from "../../../commands/recall.ts";
import { eventFailed } from "../../../pipeline/failures.ts";
import { handleEvent } from "../../../pipeline/handle-event.ts";
import type { HostEvent, Outcome, StartSource } from "../../../pipeline/host.ts";
import { journalOf } from "../../../pipeline/journal.ts";
import { isInUse, type Note, type Notes, placeNotes } from "../../../pipeline/notes/notes.ts";
import { currentContext, lacksRecord, withNotes } from "../../../pipeline/notes/request.ts";
import type { System } from "../../../runtime/system.ts";
import type { AgentContext } from "../../../state/context.ts";
import { agentDir } from "../../../state/folder.ts";
import { type Address, openContext, readContext } from "../../../state/open-context.ts";
import { readSession } from "../../../state/session.ts";
import { isStateUnwritable } from "../../../state/spare-folder.ts";
import type { CommandResult, SlashCommand } from "./commands.ts";
import {
  compactionTime,
  isOurs,
  keyOf,
  type LatestStep,
  latestStep,
  type MessageFormat,
} from "./conversation.ts";
import type { InProcessHost, ModelLimit, Payload } from "./host.ts";
import { notesFile } from "./notes-file.ts";

export const RECALL_FAILED: string = `${TAG} The search failed. The user has been told why.`;

/** What a plugin gives the guard of each of its agents. */
export interface Plugin<Message> {
  system: System;
  host: InProcessHost;
  format: MessageFormat<Message>;
  tellUser(line: string, level: "info" | "error"): void;
}

/** The model that will get a conversation, and its messages as the host has stored them. */
export interface Conversation<Message> extends ModelLimit {
  messages: Message[];
  inPlanMode?: boolean;
}

/** Guards one agent from inside its host. Calls run one at a time. None throws: a failure gives undefined. */
export interface Guard<Message> {
  /** @param from The session that this one is a fork of, or that /new has left, if the host knows it. */
  start(source: StartSource, from?: string): Promise<void>;
  /** For a host that can drop the conversation itself, before the next request. True means that it should. */
  afterStep(conversation: Conversation<Message>): Promise<boolean | undefined>;
  /** Takes note of the latest prompt or step, and adds our notes to a request that other plugins may have edited. */
  beforeRequest(conversation: Conversation<Message>, request: Message[]): Promise<Message[] | undefined>;
  /** Returns a prompt with which the turn should go on, if any. */
  endTurn(conversation: Conversation<Message>): Promise<string | undefined>;
  /** Returns the advice for the summariser. */
  beforeCompaction(automatic: boolean, conversation: Conversation<Message>): Promise<string | undefined>;
  /**
   * The same, for a host that takes a text in place of its summary: gives that, or else the advice.
   * @param conversation With the messages of earlier contexts, which may have loaded skills.
   */
  answerCompaction(
    conversation: Conversation<Message>,
    asked: { automatic: boolean; hasInstructions: boolean },
  ): Promise<{ summary?: string; advice?: string } | undefined>;
  /** What a summariser may read: nothing that a rotation has left behind, and no prompt of ours. */
  forSummariser(messages: Message[]): Promise<Message[] | undefined>;
  afterCompaction(at: number, model: ModelLimit): Promise<void>;
  end(reason: string): Promise<void>;
  runCommand(command: SlashCommand, args: string): Promise<CommandResult | undefined>;
  /** Answers the agent's call of the recall tool. */
  recall(input: unknown): Promise<string | undefined>;
  /** Gives the agent's state as of the last event. */
  withContext<Result>(run: (context: AgentContext) => Promise<Result>): Promise<Result | undefined>;
}

/** For a failure outside the pipeline, which reports its own. Each cause is logged and told to the user once. */
export function failureReporter({
  system,
  tellUser,
}: Omit<Plugin<unknown>, "format">): (error: unknown) => Promise<undefined> {
  const told = new Set<string>();
  return async (error) => {
    const { text } = eventFailed(error);
    if (told.has(text)) return;
    told.add(text);
    await system.log(error);
    tellUser(`${TAG} ${text}`, "error");
  };
}

export function createGuard<Message>(plugin: Plugin<Message>, address: Address): Guard<Message> {
  const { system, format, tellUser } = plugin;
  const notesOf = (session: string) => notesFile(system, () => agentDir(system, session, address.agent));
  const file = notesOf(address.session);
  const report = failureReporter(plugin);
  /** The context of the last event, if that was measured. The pipeline has brought its snapshot up to date. */
  let measuredContext: AgentContext | undefined;
  const host: InProcessHost = { ...plugin.host };
  let queue: Promise<unknown> = Promise.resolve();
  /** A host asks again when it retries a request. */
  let lastObserved: string | undefined;

  function queued<Args extends unknown[], Result>(run: (...args: Args) => Promise<Result>) {
    return (...args: Args) => {
      const result = queue.then(() => run(...args)).catch(report);
      queue = result;
      return result;
    };
  }

  async function send(event: HostEvent, payload?: Payload): Promise<Outcome> {
    const { outcome = {}, measured } = await handleEvent(system, host, { address, event, payload });
    measuredContext = measured?.context;
    if (outcome.toUser) tellUser(outcome.toUser, "info");
    return outcome;
  }

  async function open(): Promise<AgentContext> {
    return openContext(system, host, address);
  }

  /** Unlike `open`, this works when no folder can be written. */
  async function read(): Promise<AgentContext> {
    return readContext(system, host, address);
  }

  /** The pipeline tells the user of a state folder that cannot be written, and says how to mend it. */
  async function reportUnlessUnwritable(error: unknown): Promise<void> {
    const isUnwritable = await isStateUnwritable(system, address.session, error);
    await (isUnwritable ? system.log(error) : report(error));
  }

  function contextOf(messages: Message[], notes: Notes) {
    const context = currentContext(format, messages, notes, compactionTime(format, messages));
    return { ...context, messages: messages.slice(context.dropped) };
  }

  /** Keeps a text for the next request. */
  async function keep(text: string | undefined, resetAt?: number): Promise<void> {
    if (!text) return;
    const isRecord = resetAt !== undefined && kindOfNote(text) === "restore";
    const note: Note = { text, at: Date.now(), resetAt: isRecord ? resetAt : undefined };
    await file.change(({ notes }) => ({ notes: [...notes, note] }));
  }

  /** Sends an event that has a count, and so may end in a compaction without a summary. */
  function sendMeasured(
    event: HostEvent,
    { messages, inPlanMode, ...model }: Conversation<Message>,
    step: LatestStep,
  ) {
    host.findStanding = async () => [
      ...(inPlanMode ? [standingPlanMode()] : []),
      ...format.skillsIn(messages).reverse(),
    ];
    return send(event, { ...model, ...step });
  }

  async function restore(start: number, model: ModelLimit): Promise<void> {
    const measured = { ...model, ...latestStep(format, []) };
    await keep((await send({ type: "compacted", at: start }, measured)).toAgent, start);
  }

  /** Returns what is to be left behind, if the machine decided on a rotation or an instant compaction. */
  async function observe(
    conversation: Conversation<Message>,
  ): Promise<Notes["rotations"][number] | undefined> {
    const { messages, inPlanMode, model, limit } = conversation;
    const notes = await file.read();
    const context = contextOf(messages, notes);
    if (lacksRecord(format, context, notes) && !context.messages.some(format.holdsRecord))
      await restore(context.start, { model, limit });

    const last = messages.at(-1);
    // A prompt of ours has said all that there is to say.
    if (!last || lastKey(messages) === lastObserved || isOurs(format, last)) return undefined;
    lastObserved = lastKey(messages);
    const step = latestStep(format, context.messages, context.start);
    const { toAgent, freshContext, inPlaceOfSummary } = await sendMeasured(
      { ...step.event, inPlanMode },
      conversation,
      step,
    );
    const record = freshContext ?? inPlaceOfSummary?.join("\n");
    if (!record) return void (await keep(toAgent, context.start));

    // The host may have made its next message already.
    const at = format.timeOf(last) + 1;
    await keep(record, at);
    if (freshContext) return { after: lastKey(messages), at };
    await keep(NO_SUMMARY);
    const latestResponse = messages.findLastIndex((message) => format.roleOf(message) === "assistant");
    return { after: lastKey(messages.slice(0, latestResponse)), at };
  }

  function lastKey(messages: Message[]): string {
    const last = messages.at(-1);
    return last ? keyOf(format, last) : "";
  }

  return {
    start: queued(async (given, from) => {
      const stored = (id: string) => readSession(system, id);
      // A fork names its parent for good, but is a fork only at its first start.
      const source = given === "fork" && (await stored(address.session)) ? "resume" : given;
      if (from && source === "clear") host.findClearedSession = () => stored(from);
      if (from && source === "fork") {
        host.findForkParent = () => stored(from);
        // It has its parent's messages. With the same notes among them, the provider's cache still holds.
        const { notes, rotations } = await notesOf(from).read();
        await file.change(() => ({ notes: notes.filter(isInUse), rotations }));
      }
      await keep((await send({ type: "sessionStarted", source })).toAgent, 0);
    }),

    afterStep: queued(async (conversation) => (await observe(conversation)) !== undefined),

    beforeRequest: queued(async (conversation, request) => {
      const { messages } = conversation;
      const after = lastKey(messages);
      // A request must keep its record, and stay rotated, whatever else fails.
      const left = await observe(conversation).catch(report);
      if (left) await file.change(({ rotations }) => ({ rotations: [...rotations, left] }));
      const stored = await file.read();
      const context = contextOf(messages, stored);
      if (stored.notes.some(({ place }) => !place))
        await file.change(({ notes }) => ({ notes: placeNotes(notes, after, context.start) }));
      return withNotes(format, context, await file.read(), request);
    }),

    endTurn: queued(async ({ messages, ...model }) => {
      const context = contextOf(messages, await file.read());
      const step = latestStep(format, context.messages, context.start);
      // The user can now take this turn back, and the host may then leave no trace of it.
      const agent = await read();
      if (agent.policy.enabled) await journalOf(agent).update().catch(reportUnlessUnwritable);
      if (step.finalReply === undefined) return undefined;
      const outcome = await send({ type: "stopping", message: step.finalReply }, { ...model, ...step });
      return outcome.holdsTurn ? outcome.toAgent : undefined;
    }),

    beforeCompaction: queued(async (automatic, { messages, ...model }) => {
      // No request has followed the step that filled the context, so it has not been measured yet.
      const context = contextOf(messages, await file.read());
      const step = latestStep(format, context.messages, context.start);
      return (await send({ type: "compacting", automatic }, { ...model, ...step })).toSummariser;
    }),

    answerCompaction: queued(async (conversation, asked) => {
      const step = latestStep(format, conversation.messages);
      const { inPlaceOfSummary, toSummariser } = await sendMeasured(
        { type: "compactionProposed", ...asked },
        conversation,
        step,
      );
      return { summary: inPlaceOfSummary?.concat(NO_SUMMARY).join("\n"), advice: toSummariser };
    }),

    forSummariser: queued(async (messages) =>
      contextOf(messages, await file.read()).messages.filter((message) => !isOurs(format, message)),
    ),

    afterCompaction: queued(async (at, model) => {
      const hasRecord = (await file.read()).notes.some(({ resetAt = 0 }) => resetAt >= at);
      if (!hasRecord) await restore(at, model);
    }),

    end: queued(async (reason) => void (await send({ type: "sessionEnded", reason }))),

    runCommand: queued(async ({ run }, args) => {
      measuredContext = undefined;
      const result = await run(await open(), args);
      await keep(result.note);
      return result;
    }),

    recall: queued(async (input) => answerRecall(await open(), input)),

    withContext: (run) => queued(async () => run(measuredContext ?? (await read())))(),
  };
}
