import { openCheckpoint } from "../checkpoint/checkpoint.ts";
import { dispatch, openSnapshot } from "../dispatch.ts";
import { findFlaw, MAX_HANDOFF } from "../handoff/text.ts";
import type { GuardianEvent } from "../machine/events.ts";
import { isResetDue, percentOf } from "../machine/rules.ts";
import type { Snapshot } from "../machine/snapshot.ts";
import { CONTENTS, messagesFor, refusalOf } from "../messages/wording.ts";
import { policyOf } from "../policy/resolve.ts";
import { restoreOpening } from "../record/openings.ts";
import { renderRecord } from "../record/record.ts";
import { maskCommonSecrets } from "../secrets/mask.ts";
import { cellOf, memoryStore } from "../store.ts";
import { TAG } from "../text.ts";
import type { Guardian, GuardianOptions, Status } from "./api.ts";
import { keepPrompts } from "./prompts.ts";

/** For the record, in characters. */
const ROOM = { least: 2500, most: 30_000 };

/** About a fifth of the limit, so that a fresh context has room to work. */
function roomForRecord(limit: number): number {
  return Math.min(ROOM.most, Math.floor(limit * 0.6));
}

export function createGuardian(options: GuardianOptions): Guardian {
  const { limit, thresholds, reminders, afterHandoff = "rotate", onChange } = options;
  const { store = memoryStore(), tool = "save_handoff", mask = maskCommonSecrets } = options;
  if (limit === undefined) {
    throw new TypeError(
      'context-guardian: "limit" is required: the token count at which to reset the conversation',
    );
  }
  const given = policyOf({ limit, thresholds, reminders, afterHandoff, nudges: { when: "never" } });
  // The caller rotates between two steps, so the agent is never asked to end its turn for it.
  const policy = given.afterHandoff === "rotate" ? { ...given, afterHandoff: "continue" as const } : given;

  const statusOf = (snapshot: Snapshot): Status => ({
    state: snapshot.state,
    tokens: snapshot.memory.tokens,
    percent: percentOf(snapshot.memory),
    estimated: snapshot.memory.used === null,
    resets: snapshot.memory.resets,
    resetDue: isResetDue(snapshot, given.afterHandoff),
  });

  async function send(id: string, event: GuardianEvent) {
    const result = await dispatch(store, id, event, policy);
    const { before, snapshot, effects } = result;
    const status = statusOf(snapshot);
    if (before.state !== snapshot.state) onChange?.({ ...status, id, from: before.state });
    const message = effects.length ? messagesFor(result, { policy, target: { tool } }).toAgent : undefined;
    return { before, effects, advice: { ...status, message } };
  }

  return {
    tool: {
      name: tool,
      description: `Saves a handoff, which is put back when this conversation is reset. Call it when a ${TAG} note asks for one. ${CONTENTS}`,
      inputSchema: { type: "object", properties: { handoff: { type: "string" } }, required: ["handoff"] },
    },

    async prompt(id, text) {
      const given = [text].flat();
      if (!given.every((each) => typeof each === "string")) {
        throw new TypeError("context-guardian: a prompt must be text");
      }
      await keepPrompts(cellOf(store, id, "checkpoint"), given, mask);
    },

    async step(id, usage) {
      // A proxy that counts nothing reports zero.
      const reading = { used: usage.used || null, pending: usage.pending ?? 0, limit: usage.limit || limit };
      if (![reading.used ?? 0, reading.pending, reading.limit].every((n) => Number.isFinite(n) && n >= 0)) {
        throw new TypeError("context-guardian: used, pending and limit must be token counts");
      }
      return (await send(id, { type: "step", at: Date.now(), id: usage.stepId, reading })).advice;
    },

    async save(id, handoff) {
      // It comes from a model, which may leave the argument out or send an object.
      const given = typeof handoff === "string" ? handoff : (JSON.stringify(handoff) ?? "");
      const text = given.length > MAX_HANDOFF ? given : await mask(given);
      const at = Date.now();
      const { advice, effects } = await send(id, { type: "look", at, handoff: { text, modifiedAt: at } });
      const kept = effects.some(({ type }) => type === "keep");
      const verdict = kept ? "Handoff saved." : refusalOf(findFlaw(text) ?? "unchanged");
      return { ...advice, message: advice.message ?? `${TAG} ${verdict}` };
    },

    async reset(id, { cause = "rotation", room } = {}) {
      const now = Date.now();
      const { memory } = (await send(id, { type: "reset", at: now, cause })).before;
      const [handoff, checkpoint] = await Promise.all([
        store.read(id, "handoff"),
        store.read(id, "checkpoint"),
      ]);
      const record = {
        checkpoint: openCheckpoint(checkpoint),
        handoff,
        save: memory.lastSave,
        ended: memory,
        now,
      };
      const bounds = { room: Math.max(ROOM.least, room ?? roomForRecord(memory.limit || limit)) };
      return renderRecord(restoreOpening(cause), record, bounds);
    },

    status: async (id) => statusOf(openSnapshot(await store.read(id, "snapshot"))),
    forget: (id) => store.remove(id),
  };
}
