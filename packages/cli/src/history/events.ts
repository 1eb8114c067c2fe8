import { formatCount, type NoteKind, plural, REQUEST_KINDS } from "@context-guardian/core/internal";
import type { ContextEnding, PastContext } from "@context-guardian/hooks/internal";

const SHOWN_RECALLS = 5;

/** What the guardian did in one context, and what came of it, a line each. */
export function eventLines(context: PastContext, following: PastContext | undefined): string[] {
  const { steps, ending, isReplayed } = context;
  const stepsWith = (kinds: NoteKind[]) =>
    steps.flatMap(({ notes }, i) => (notes.some((note) => kinds.includes(note)) ? i + 1 : []));
  const [[headsUp], requests, saves] = [
    stepsWith(["headsUp"]),
    stepsWith(REQUEST_KINDS),
    stepsWith(["saved"]),
  ];
  const [first] = requests;
  const more = requests.length > 1 ? `, and ${plural(requests.length - 1, "more time")}` : "";
  const notice = first ? `, ${plural(steps.length - first, "step")} after the first request` : "";
  const wasUnannounced = ending?.cause === "compaction" && ending.automatic;
  const lines = [
    restoredLine(context),
    ...recallLines(context),
    headsUp && `${isReplayed ? "Would have given" : "Gave"} a heads-up at step ${headsUp}`,
    first && `${isReplayed ? "Would have asked" : "Asked"} for a handoff at step ${first}${more}`,
    !first && !saves.length && (wasUnannounced ? missedLine(context) : !headsUp && "No reminder was needed"),
    ...saves.map((step, i) => saveLine(step, requests, saves[i - 1] ?? 0)),
    first && !isReplayed && !saves.length && (ending ? "No handoff was saved" : "No handoff has been saved"),
    ending && `${causeOf(ending)}${notice}${following?.restored ? "; the record was restored" : ""}`,
    ending?.cause === "compaction" &&
      ending.took &&
      `The summary took ${plural(Math.ceil(ending.took / 1000), "second")}`,
  ];
  return lines.filter((line) => typeof line === "string");
}

function missedLine({ ending }: PastContext): string {
  const count = ending?.tokens ? ` at ${formatCount(ending.tokens)} tokens` : "";
  return `No request for a handoff came before the compaction${count}`;
}

function restoredLine({ restored }: PastContext): string | undefined {
  if (!restored) return undefined;
  const size = restored.tokens ? ` (about ${formatCount(restored.tokens)} tokens)` : "";
  return `Restored: ${restored.parts.join(", ") || "the record"}${size}`;
}

function recallLines({ recalls }: PastContext): string[] {
  const lines = recalls.slice(0, SHOWN_RECALLS).map(({ step, query, found }) => {
    const what = query === undefined ? "" : `: ${query || "an outline"}`;
    return `Recalled ${step ? `at step ${step}` : "before the first step"}${what}${found ? "" : " (no match)"}`;
  });
  const others = recalls.length - lines.length;
  return others ? [...lines, `Recalled ${plural(others, "more time")}`] : lines;
}

function saveLine(step: number, requests: number[], previousSave: number): string {
  const request = requests.find((asked) => asked >= previousSave && asked < step);
  return `Handoff saved at step ${step}, ${request ? `${plural(step - request, "step")} after it was asked for` : "without a reminder"}`;
}

function causeOf({ cause, automatic }: ContextEnding): string {
  return {
    compaction: `Compacted by ${automatic ? "the host" : "the user"}`,
    instant: `Compacted instantly${automatic ? "" : " by the user"}, with no summary`,
    rotation: "Rotated to a fresh context",
    clear: "Cleared by the user",
    resume: "Continued in a new session",
  }[cause];
}
