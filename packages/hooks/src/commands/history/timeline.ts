import {
  type Activity,
  type Call,
  estimateTokens,
  isOurPrompt,
  isPartOfRecord,
  kindOfNote,
  type NoteKind,
  RECALL_OPENING,
  type ResetCause,
  resumedBy,
} from "@context-guardian/core/internal";
import { type Recall, type Restoration, recallOf, restorationOf } from "./help.ts";
import { OUR_MESSAGES, PROMPTS, REPLIES, type RoomTally, USER_COMMANDS } from "./room.ts";

/** One response of the model, and what followed it before the next. */
export interface RecordedStep {
  at: number;
  /** The provider's count, or zero if there is none. */
  used: number;
  output: number;
  /** Estimated tokens of the results and prompts that followed. */
  tokensAfter: number;
  /** The hook event that came next, if any. */
  next?: "step" | "prompt";
  notes: NoteKind[];
}

/** A context, from its start to its reset or to the end of the conversation. */
export interface RecordedContext {
  steps: RecordedStep[];
  model?: string;
  restored?: Restoration;
  /** `step` counts from 1, and is 0 before the first response. */
  recalls: Array<Recall & { step: number }>;
  ending?: ContextEnding;
}

export interface ContextEnding {
  /** `resume` is any other way in which a new session took the work over. */
  cause: ResetCause | "resume";
  at: number;
  /** For a compaction: whether the host started it, at which count, and how many milliseconds it took. */
  automatic?: boolean;
  tokens?: number | null;
  took?: number;
}

type Of<Type> = Extract<Activity, { type: Type }>;

/** Splits one session's activities into contexts. It keeps a few numbers for each response, and no long text. */
export class Timeline {
  unreadable?: string;
  #current: RecordedContext = { steps: [], recalls: [] };
  readonly contexts: RecordedContext[] = [this.#current];
  readonly #room: RoomTally;
  // One response spans several rows, and a host may write the rows that a compaction keeps a second time.
  readonly #responses = new Map<string, RecordedStep>();
  readonly #seen = new Set<string>();
  readonly #openCalls = new Map<string, Call>();
  #lastCall: Call | undefined;
  /** A record that came in the middle of a context. The next count shows whether it came with a rotation. */
  #lateRecord: (Restoration & { at: number }) | undefined;
  #record = { text: "", at: 0 };

  constructor(room: RoomTally) {
    this.#room = room;
  }

  add(activity: Activity): void {
    if (activity.type === "response") this.#addResponse(activity);
    else if (this.#isRepeat(activity)) return;
    else if (activity.type === "call") this.#addCall(activity);
    else if (activity.type === "result") this.#addResult(activity);
    else if (activity.type === "prompt" || activity.type === "message") this.#addPrompt(activity);
    else if (activity.type === "note") this.#addNote(activity);
    else if (activity.type === "compaction") this.#addCompaction(activity);
    else if (activity.type === "reply") this.#room.add(REPLIES, estimateTokens(activity.text));
    else if (activity.type === "shell") this.#room.add(USER_COMMANDS, estimateTokens(activity.output));
    else if (activity.type === "unreadable") this.unreadable = activity.what;
  }

  #isRepeat(activity: Activity): boolean {
    const key = "id" in activity && activity.id && `${activity.type} ${activity.id}`;
    if (!key) return false;
    if (this.#seen.has(key)) return true;
    this.#seen.add(key);
    return false;
  }

  #addResponse({ id, at, used, output, model }: Of<"response">): void {
    const known = this.#responses.get(id);
    if (known) {
      if (used) Object.assign(known, { used, output });
      return;
    }
    const record = this.#lateRecord;
    if (record && this.#hasRotated(used)) this.#endContext({ cause: "rotation", at: record.at });
    this.#takeLateRecord();
    const step: RecordedStep = { at, used, output, tokensAfter: 0, notes: [] };
    this.#responses.set(id, step);
    this.#current.steps.push(step);
    this.#current.model = model || this.#current.model;
  }

  /** No host's history marks a rotation within a session. A record also comes late, or from the resume skill. */
  #hasRotated(used: number): boolean {
    const before = this.#current.steps.at(-1)?.used;
    if (used && before) return used < before;
    return this.contexts.at(-2)?.ending?.cause !== "compaction" || !!this.#current.restored;
  }

  #addCall({ id, call, tokens }: Of<"call">): void {
    this.#openCalls.set(id, call);
    this.#lastCall = call;
    this.#room.add({ name: call.tool, unit: "call" }, tokens);
    const step = this.#current.steps.at(-1);
    // Without a count, the call is all that is known of the response's size.
    if (step && !step.used) step.output += tokens;
  }

  #addResult({ id, tokens, output = "" }: Of<"result">): void {
    const call = this.#openCalls.get(id);
    this.#openCalls.delete(id);
    if (call) this.#room.add({ name: call.tool, unit: "call" }, tokens, 0);
    const recall = recallOf(output, call);
    if (recall?.query !== undefined) this.#addRecall(recall);
    const step = this.#current.steps.at(-1);
    if (step) Object.assign(step, { tokensAfter: step.tokensAfter + tokens, next: "step" });
  }

  #addPrompt({ at, text, dialog }: Omit<Of<"prompt">, "type">): void {
    // An answer in a dialog has been counted as its tool's result.
    if (dialog) return;
    const tokens = estimateTokens(text);
    const isRecord = resumedBy(text) !== undefined;
    this.#room.add(isRecord || isOurPrompt(text) ? OUR_MESSAGES : PROMPTS, tokens);
    if (isRecord) this.#addRecord(text, at);
    const step = this.#current.steps.at(-1);
    if (step) Object.assign(step, { tokensAfter: step.tokensAfter + tokens, next: step.next ?? "prompt" });
  }

  #addNote({ at, text }: Of<"note">): void {
    this.#room.add(OUR_MESSAGES, estimateTokens(text));
    // A skill's answer comes as a note. It may quote any of our other messages.
    const recall = text.startsWith(RECALL_OPENING) && recallOf(text, this.#lastCall);
    const kind = recall ? undefined : kindOfNote(text);
    if (recall) this.#addRecall(recall);
    else if (kind === "restore") this.#addRecord(text, at);
    else if (kind === "instant") this.#addInstant(at);
    else if (kind) this.#current.steps.at(-1)?.notes.push(kind);
  }

  #addRecall(recall: Recall): void {
    this.#current.recalls.push({ ...recall, step: this.#current.steps.length });
  }

  /** The parts of one record come in one row, and so have one time. */
  #addRecord(text: string, at: number): void {
    const before = isPartOfRecord(text) && this.#record.at === at ? this.#record.text : "";
    this.#record = { text: before + text, at };
    const restored = restorationOf(this.#record.text);
    if (this.#current.steps.length) this.#lateRecord = { ...restored, at };
    else this.#current.restored = restored;
  }

  /** Our note follows the compaction that it answered. One that came ahead of the host's has only the note. */
  #addInstant(at: number): void {
    if (this.#current.steps.length) this.#endContext({ cause: "instant", at, automatic: true });
    const ending = this.contexts.at(-2)?.ending;
    if (ending) ending.cause = "instant";
    this.#takeLateRecord();
  }

  #addCompaction({ at, automatic, tokens, took, summariser }: Of<"compaction">): void {
    const { steps } = this.#current;
    // Codex records its summariser's response like one of the agent's.
    if (summariser && steps.at(-1) === this.#responses.get(summariser)) steps.pop();
    this.#endContext({ cause: "compaction", at, automatic, tokens, took });
    this.#takeLateRecord();
  }

  #endContext(ending: ContextEnding): void {
    this.#current.ending = ending;
    this.#current = { steps: [], recalls: [] };
    this.contexts.push(this.#current);
  }

  #takeLateRecord(): void {
    this.#current.restored ??= this.#lateRecord;
    this.#lateRecord = undefined;
  }
}
