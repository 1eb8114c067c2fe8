import { type Activity, estimateTokens, kindOfNote, type NoteKind } from "@context-guardian/core/internal";
import { forEachActivity } from "../../transcript/activities.ts";
import type { TranscriptFormat } from "../../transcript/format.ts";

/** One response, and what followed it before the next. */
export interface Turn {
  at: number;
  used: number;
  output: number;
  /** Estimated tokens of the results and prompts. */
  since: number;
  /** The hook event that came next, if any. */
  next?: "step" | "prompt";
  notes: NoteKind[];
}

/** A context, from its start to its compaction or the transcript's end. */
export interface PastContext {
  turns: Turn[];
  model?: string;
  restored: boolean;
  compaction?: Extract<Activity, { type: "compaction" }>;
}

export interface ToolShare {
  name: string;
  calls: number;
  tokens: number;
}

/** Streams a transcript, keeping a few numbers for each response and none of its text. */
export function readTimeline(
  path: string,
  format: TranscriptFormat,
): { pastContexts: PastContext[]; tools: ToolShare[] } {
  let pastContext: PastContext = { turns: [], restored: false };
  const pastContexts = [pastContext];
  const tools = new Map<string, ToolShare>();
  // One response spans several rows, and a host may write the rows that a compaction keeps once more.
  const responses = new Map<string, Turn>();
  const calls = new Map<string, ToolShare | "answered">();

  const take = (activity: Activity) => {
    const turn = pastContext.turns.at(-1);
    switch (activity.type) {
      case "response": {
        const { id, at, used, output, model } = activity;
        const known = responses.get(id);
        if (known) return void (used && Object.assign(known, { used, output }));
        const fresh: Turn = { at, used, output, since: 0, notes: [] };
        responses.set(id, fresh);
        pastContext.turns.push(fresh);
        pastContext.model = model || pastContext.model;
        return;
      }
      case "call": {
        if (calls.has(activity.id)) return;
        const { tool: name } = activity.call;
        const tool = tools.get(name) ?? { name, calls: 0, tokens: 0 };
        tools.set(name, tool);
        calls.set(activity.id, tool);
        tool.calls++;
        tool.tokens += activity.tokens;
        // Without a count, the call is all that is known of the response's size.
        if (turn && !turn.used) turn.output += activity.tokens;
        return;
      }
      case "result": {
        const tool = calls.get(activity.id);
        if (tool === "answered") return;
        calls.set(activity.id, "answered");
        if (tool) tool.tokens += activity.tokens;
        if (turn) Object.assign(turn, { since: turn.since + activity.tokens, next: "step" });
        return;
      }
      case "prompt":
        if (!turn) return;
        turn.since += estimateTokens(activity.text);
        turn.next ??= "prompt";
        return;
      case "note": {
        const kind = kindOfNote(activity.text);
        if (kind === "restore") pastContext.restored = true;
        else if (kind) turn?.notes.push(kind);
        return;
      }
      case "compaction":
        // Codex records its summariser's response like one of the agent's.
        if (activity.summariser && turn === responses.get(activity.summariser)) pastContext.turns.pop();
        pastContext.compaction = activity;
        pastContext = { turns: [], restored: false };
        pastContexts.push(pastContext);
    }
  };
  forEachActivity(path, format, take);
  return { pastContexts, tools: [...tools.values()].sort((one, other) => other.tokens - one.tokens) };
}
