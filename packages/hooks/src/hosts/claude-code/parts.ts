import { roomInParts, splitRecord } from "@context-guardian/core/internal";
import * as z from "zod/mini";
import type { HookHost, HostEvent } from "../../pipeline/host.ts";
import type { System } from "../../runtime/system.ts";
import { jsonFile } from "../../state/files.ts";
import { agentDir, agentPath } from "../../state/folder.ts";
import { withLock } from "../../state/lock.ts";
import type { HookAnswer } from "../shared/command-hook/answer.ts";
import { handleWithAllowance } from "../shared/quiet-step/handle.ts";
import { ABILITIES, HOOKS } from "./abilities.ts";
import { COUNT_PATTERNS } from "./count-patterns.ts";
import { claudeHook } from "./hook.ts";
import type { Payload } from "./payload.ts";

// Claude Code caps what one command hook may say, so hooks.json runs several at each event that can bring a record.
// Whichever comes first handles the event, and leaves an answer for each of the others.

/** No hook of one event runs longer than this. Answers that are older were left for a hook that died. */
const LIFETIME = 60_000;

const schema = () =>
  z.object({
    version: z.literal(1),
    at: z.number(),
    /** By the number of the hook, each until it is taken. */
    answers: z.record(z.string(), z.unknown()),
  });

/** Answers as the hook with this number, from 1. Without a number it is the only hook. */
export async function answerInParts(system: System, input: unknown, hook?: number): Promise<HookAnswer> {
  const alone = () =>
    (hook ?? 1) === 1 ? handleWithAllowance(system, claudeHook, COUNT_PATTERNS, input) : undefined;
  const parsed = hook ? claudeHook.parse(system, input) : undefined;
  if (!hook || !parsed || !canBringRecord(system, parsed.event)) return alone();

  const dir = await agentDir(system, parsed.address.session, parsed.address.agent);
  const path = agentPath({ dir }, "parts.json");
  const file = jsonFile(system, path, schema);
  const leave = (answers: HookAnswer[]) => {
    const numbered = Array.from({ length: HOOKS }, (_, i) => [i + 1, answers[i] ?? ""]);
    return file.change(() => ({ version: 1, at: Date.now(), answers: Object.fromEntries(numbered) }));
  };
  let own: { answer: HookAnswer } | undefined;
  const take = async () => {
    let left = await file.read();
    if (!left || !(hook in left.answers) || Date.now() - left.at > LIFETIME) {
      // Should this process die or the disk fill up, the others must not handle the event again.
      await leave([]);
      const answers = (await handleWithAllowance(system, inParts, COUNT_PATTERNS, input)) ?? [];
      own = { answer: answers.at(-1) };
      left = await leave(answers);
    }
    const { [hook]: answer, ...answers } = left.answers;
    own = { answer: answer as HookAnswer };
    await (Object.keys(answers).length ? file.change(() => ({ ...left, answers })) : system.remove(path));
  };
  // Where nothing can be written, one hook gives what it can.
  await withLock(system, agentPath({ dir }, "parts"), take, LIFETIME).catch(() => {});
  return own ? own.answer : alone();
}

/** The events for which hooks.json and part.sh start the other hooks. */
function canBringRecord({ env }: System, event: HostEvent): boolean {
  if (event.type === "sessionStarted")
    return event.source === "clear" || (event.source === "startup" && !!env.CONTEXT_GUARDIAN_CONTINUES);
  if (event.type === "skillStarting") return event.ours && event.name === "resume";
  return event.type === "compacted" || event.type === "continuationStarted";
}

const inParts: HookHost<Payload, HookAnswer[]> = {
  ...claudeHook,
  abilities: { ...ABILITIES, room: roomInParts(HOOKS, ABILITIES.room) },
  answer: (outcome, payload) =>
    splitRecord(outcome.toAgent?.trimEnd() ?? "", HOOKS, ABILITIES.room).map((toAgent, i) =>
      claudeHook.answer(i ? { toAgent } : { ...outcome, toAgent }, payload),
    ),
};
