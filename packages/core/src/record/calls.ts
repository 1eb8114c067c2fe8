import type { JournalEntry } from "../journal/line.ts";
import { onlyReadsFiles } from "../journal/shell.ts";
import { Excerpt } from "./excerpt.ts";
import type { Block } from "./fit.ts";
import { hanging, inline } from "./labels.ts";
import type { Paths } from "./paths.ts";

/** However much room there is, no more than this is shown of a call's command or of its output. */
const MAX_SHOWN = 3000;
const LEAST_COMMAND = 130;
/** With less room than this, a long output is only named. */
const LEAST_OUTPUT = 60;
/** Comments before a command, and blank lines in it. */
const NOISE = /^(?:\s*#.*\n)+|\n\s*(?=\n)/g;

/** What hosts and frameworks call their tools for finding and reading files. */
const FILE_TOOL = /^(?:grep|glob|find|ls|list|read)(?:_(?:search|directory|dir|files?|many_files))?$/i;
/** Signs that a call changed something that the working tree does not show, and so must not be made twice. */
const ACTS_OUTSIDE =
  /\bgit\b.*\b(?:commit|push|merge|rebase|reset|tag|stash|cherry-pick|checkout|switch)\b(?!-)|\b(?:create|comment|reply|replies|send|post|put|patch|update|delete|publish|deploy|apply|migrate|install|merge|close)\b/i;

/** What such a call gave can be had again from the disk. */
export function isFileSearch({ tool, refused }: JournalEntry): boolean {
  return !!tool && !refused && FILE_TOOL.test(tool);
}

/**
 * A call with its outcome.
 * @param isRepeated The same command was run again later.
 */
export function callBlock(
  entry: JournalEntry,
  isRepeated: boolean,
  { shorten }: Paths,
  showsId: boolean,
): Block {
  const { id, author, command = "", text, tool, via, failed, refused, exitCode } = entry;
  const isRead = !tool && !via && !failed && onlyReadsFiles(command);
  const matters = failed || refused || via || ACTS_OUTSIDE.test(command.slice(0, 300).replaceAll("_", " "));
  const user = author === "imported" ? "the user of another machine" : "the user";
  const opening = `${refused ? "not run: " : via ? `${user} ran: ` : ""}${tool ? (refused ? "" : "called ") : command.startsWith("/context-guardian:") ? "" : "$ "}`;
  const notes = [exitCode ? `exit ${exitCode}` : failed && "failed", showsId && id].filter(Boolean);
  let parts: [call: Excerpt, output: Excerpt] | undefined;
  return {
    id,
    tier: "call",
    weight: isRead ? 0.25 : (matters ? 2 : 1) * (isRepeated ? 0.5 : 1),
    show(length) {
      parts ??= [
        new Excerpt(
          shorten(command)
            .replace(/ *\\\n\s*/g, " ")
            .replace(NOISE, ""),
          "prompt",
        ),
        new Excerpt(shorten(text.replace(/^Exit code \d+\n?/, "")), "output"),
      ];
      const [call, output] = parts;
      const most = Math.min(length, MAX_SHOWN);
      const shown = call.cut(Math.max(LEAST_COMMAND, most / 3, most - output.whole.length), id);
      const left = most - shown.length;
      const isLeftOut =
        (isRead && /\n|.{80}/.test(output.whole)) ||
        (left < LEAST_OUTPUT && !failed && output.whole.length > 4 * LEAST_OUTPUT);
      const result = isLeftOut
        ? output.whole && (shown === call.whole ? `[… ${id}]` : "…")
        : output.cut(left, id);
      const outcome = notes.length ? `  (${notes.join("; ")})` : "";
      return opening + hanging(shown, "  > ") + outcome + hanging(result && `\n${result}`);
    },
  };
}

export function editsBlock(edits: JournalEntry[], { relative }: Paths): Block {
  const files = new Set(edits.map(({ text }) => inline(relative(text), 300)));
  const line = new Excerpt(`edited ${[...files].join(", ")}`, "prompt");
  return { tier: "call", weight: 1, show: (length) => line.cut(length, edits[0]?.id) };
}
