import { dispatch, openSnapshot } from "../dispatch.ts";
import { erasureOf, withdrawalOf } from "../journal/forget.ts";
import { Journal } from "../journal/journal.ts";
import { idOf } from "../journal/line.ts";
import { consequencesOf } from "../machine/consequences.ts";
import type { GuardianEvent } from "../machine/events.ts";
import { findFlaw, MAX_HANDOFF } from "../machine/handoff-text.ts";
import { LEAST_RECORD, recordSize } from "../machine/record-size.ts";
import { percentOf } from "../machine/rules.ts";
import type { Stepped } from "../machine/step.ts";
import { step } from "../machine/step.ts";
import { nextStepOf } from "../markdown/next-step.ts";
import { MARKER_LENGTH, marked } from "../messages/marker.ts";
import { CONTENTS, messagesFor, refusalOf } from "../messages/wording.ts";
import type { Policy } from "../policy/policy.ts";
import { policyOf } from "../policy/resolve.ts";
import { restoreOpening } from "../record/openings.ts";
import { renderRecord } from "../record/record.ts";
import { recall } from "../search/recall.ts";
import { parseRecallRequest, RECALL_TOOL } from "../search/request.ts";
import { maskCommonSecrets } from "../secrets/mask.ts";
import { memoryStore } from "../store.ts";
import { TAG } from "../text.ts";
import type { Advice, Guardian, GuardianOptions, ResetOptions, Status, Usage } from "./api.ts";
import { activitiesOf } from "./events.ts";
import { keepPrompt, keepPrompts } from "./history.ts";

/** What our adapter for a host that can compact by itself, such as the Agent SDK, may tell beyond `Usage`. */
export interface HostUsage extends Usage {
  hostCompacts?: boolean;
  /** The user has just typed a prompt, so the count of rotations starts again. */
  typed?: boolean;
}

export interface HostGuardian extends Guardian {
  journalOf(id: string): Journal;
  step(id: string, usage: HostUsage): Promise<Advice>;
  /** @param cap The most characters that the host can deliver. */
  reset(id: string, options?: ResetOptions, cap?: number): Promise<string>;
}

export function createGuardian(options: GuardianOptions): Guardian {
  // A loop of the caller's own need not report its replies and calls.
  const { journalOf, ...guardian } = createHostGuardian(options, { journalsCalls: false });
  return guardian;
}

export function createHostGuardian(
  options: GuardianOptions,
  host: Partial<Pick<Policy, "maxRotations" | "journalsCalls">>,
): HostGuardian {
  const { limit, thresholds, reminders, afterHandoff = "rotate", onChange } = options;
  const { store = memoryStore(), tool = "save_handoff", mask = maskCommonSecrets } = options;
  if (limit === undefined) {
    throw new TypeError(
      'context-guardian: "limit" is required: the token count at which to reset the conversation',
    );
  }
  const given = policyOf({
    limit,
    thresholds,
    reminders,
    afterHandoff,
    record: options.record,
    nudges: { when: "never" },
  });
  const policy: Policy = { ...given, rotatesAt: "step", maxRotations: Infinity, ...host };

  const statusOf = ({ snapshot, effects }: Stepped): Status => ({
    state: snapshot.state,
    tokens: snapshot.memory.tokens,
    percent: percentOf(snapshot.memory),
    estimated: snapshot.memory.used === null,
    resets: snapshot.memory.resets,
    resetDue: consequencesOf(effects).leaves === "rotation",
  });

  async function send(id: string, event: GuardianEvent) {
    const result = await dispatch(store, id, event, policy);
    const { before, snapshot, effects } = result;
    const status = statusOf(result);
    if (before.state !== snapshot.state) onChange?.({ ...status, id, from: before.state });
    const message = effects.length ? messagesFor(result, { policy, target: { tool } }).toAgent : undefined;
    return { ...result, advice: { ...status, message } };
  }

  const journalOf = (key: string) => new Journal({ store, key, mask });

  return {
    journalOf,

    tool: {
      name: tool,
      description: `Saves a handoff, which is put back when this conversation is reset. Call it when a ${TAG} note asks for one. ${CONTENTS}`,
      inputSchema: { type: "object", properties: { handoff: { type: "string" } }, required: ["handoff"] },
    },

    recallTool: { ...RECALL_TOOL, name: options.recallTool ?? RECALL_TOOL.name },

    async prompt(id, text) {
      const given = Array.isArray(text) ? text : [text];
      if (!given.every((each) => typeof each === "string")) {
        throw new TypeError("context-guardian: a prompt must be text");
      }
      await (Array.isArray(text) ? keepPrompts(journalOf(id), text) : keepPrompt(journalOf(id), text));
    },

    async record(id, events) {
      const at = Date.now();
      await journalOf(id).append(events.flatMap((event) => activitiesOf(event, at)));
    },

    pin: async (id, text) => (await journalOf(id).pin(text, "user")).id,

    async forgetEntry(id, entry) {
      const journal = journalOf(id);
      const withdrawal = withdrawalOf(entry, await journal.ownLines(), await journal.hasWithdrawn(entry));
      if (withdrawal) await journal.forget(withdrawal);
      return !!withdrawal?.entry;
    },

    forgetText: async (id, text) => (await journalOf(id).forget(erasureOf(text))).map((line) => line.id),

    async step(id, usage) {
      // A proxy that counts nothing reports zero.
      const reading = { used: usage.used || null, pending: usage.pending ?? 0, limit: usage.limit || limit };
      if (![reading.used ?? 0, reading.pending, reading.limit].every((n) => Number.isFinite(n) && n >= 0)) {
        throw new TypeError("context-guardian: used, pending and limit must be token counts");
      }
      const seen = {
        at: Date.now(),
        id: usage.stepId,
        reading: { ...reading, hostCompacts: usage.hostCompacts },
      };
      return (
        await send(id, usage.typed ? { type: "prompt", typed: true, ...seen } : { type: "step", ...seen })
      ).advice;
    },

    async save(id, handoff) {
      const journal = journalOf(id);
      // It comes from a model, which may leave the argument out or send an object.
      const given = typeof handoff === "string" ? handoff : (JSON.stringify(handoff) ?? "");
      const text = given.length > MAX_HANDOFF ? given : await journal.maskAndRemember(given);
      // A handoff that an earlier release saved is not in the journal yet, and is about to be replaced.
      await journal.update();
      const at = Date.now();
      const { advice, handoff: kept } = await send(id, {
        type: "look",
        at,
        handoff: { text, modifiedAt: at },
      });
      if (kept) await journal.update();
      const verdict = kept ? "Handoff saved." : refusalOf(findFlaw(text) ?? "unchanged");
      return { ...advice, message: advice.message ?? `${TAG} ${verdict}` };
    },

    async reset(id, { cause = "rotation", room } = {}, cap = Infinity) {
      const now = Date.now();
      const { memory } = (await send(id, { type: "reset", at: now, cause })).before;
      const journal = journalOf(id);
      await journal.update();
      await journal.append(async () => [{ id: idOf("reset", `${memory.resets}`), at: now, kind: "reset" }]);
      const work = await journal.read();
      const record = {
        ...work,
        nextAction: work.handoff && nextStepOf(work.handoff.text),
        ended: memory,
        now,
      };
      const most = Math.max(LEAST_RECORD, room ?? cap);
      const bounds = {
        size: (room === undefined ? recordSize(policy, memory.limit || limit, cause) : most) - MARKER_LENGTH,
        room: most - MARKER_LENGTH,
        // A loop that names no tool may not offer one.
        recall: options.recallTool ? `the ${options.recallTool} tool` : "the recall tool (if you have it)",
      };
      return marked("restore", renderRecord(restoreOpening(cause), record, bounds).text);
    },

    async recall(id, input) {
      const { entries, gaps } = await journalOf(id).read();
      return recall(entries, parseRecallRequest(input), Date.now(), { notes: gaps }).text;
    },

    async status(id) {
      // A look that is not stored has the machine say whether a reset is due.
      const snapshot = openSnapshot(await store.read(id, "snapshot"));
      return statusOf(step(snapshot, { type: "look", at: Date.now() }, policy));
    },

    forget: (id) => journalOf(id).remove(),
  };
}
