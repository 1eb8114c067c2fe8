import { type Call, isOurPrompt } from "@context-guardian/core/internal";
import type { HookHost, HostEvent } from "../../pipeline/host.ts";
import { startSourceOf } from "../../pipeline/host.ts";
import { authorsOf } from "../../pipeline/transcript/authors.ts";
import { type HookAnswer, hookAnswer } from "../shared/command-hook/answer.ts";
import { addressOf, isRunByManifest, type Payload, parsePayload } from "../shared/command-hook/payload.ts";
import { findClearedSession } from "./clear.ts";
import { endsInCompaction } from "./context-rows.ts";
import { findForkParent, forkParentOf, noteForkPoint } from "./fork.ts";
import { codex } from "./host.ts";
import { measure } from "./measure.ts";
import { isReadOnly } from "./sandbox.ts";
import { noteCommandLine } from "./settings.ts";

export const codexHook: HookHost<Payload, HookAnswer> = {
  ...codex,
  parse(system, input) {
    const payload = parsePayload(codex.name, input);
    const event = eventOf(payload);
    // Our manifest lifts Codex's cap on an answer.
    const room = isRunByManifest() ? Infinity : undefined;
    return event && { address: addressOf(system, payload), event, payload, room };
  },
  measure,
  answer: (outcome, payload) => hookAnswer(outcome, payload.hook_event_name),
  async prepareSession(context, source) {
    await noteCommandLine(context);
    if (source === "fork") await noteForkPoint(context);
  },
  findForkParent,
  forkLacksRecord: ({ session }) => endsInCompaction(session.transcript),
  findClearedSession,
  cannotWrite: isReadOnly,
};

function eventOf(payload: Payload): HostEvent | undefined {
  const { source, cwd, prompt = "" } = payload;
  switch (payload.hook_event_name) {
    case "SessionStart":
      if (source === "compact") return { type: "compacted" };
      if (source === "startup" && forkParentOf(payload.transcript_path ?? ""))
        return { type: "sessionStarted", source: "fork", cwd };
      return { type: "sessionStarted", source: startSourceOf(source), cwd };
    case "UserPromptSubmit":
      return {
        type: "prompt",
        text: prompt,
        typed: !isOurPrompt(prompt) && !!authorsOf(prompt, "submitted").typed,
      };
    case "PostToolUse":
      return { type: "step", calls: [callOf(payload)] };
    case "Stop":
      return { type: "stopping", message: payload.last_assistant_message ?? "" };
    case "PreCompact":
      return { type: "compacting", automatic: payload.trigger === "auto" };
    case "SessionEnd":
      return { type: "sessionEnded", reason: payload.reason };
    default:
      return undefined;
  }
}

/** Both a patch and a shell command come as `command`. */
function callOf({ tool_name: tool = "", tool_input }: Payload): Call {
  const { command } = (tool_input ?? {}) as { command?: unknown };
  if (typeof command !== "string") return { tool };
  if (tool !== "apply_patch") return { tool, command };
  const headers = command.matchAll(/^\*\*\* (?:Add File|Update File|Move to): (.+)$/gm);
  return { tool, edits: [...headers].map(([, path = ""]) => path.trim()) };
}
