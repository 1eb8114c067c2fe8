import { styleText } from "node:util";
import { notesIn } from "../rig/agent.ts";
import type { Reply, Request } from "../rig/messages-api.ts";

const WIDTH = 100;
const INDENT = " ".repeat(9);

const paint = (style: Parameters<typeof styleText>[0], text: string) =>
  process.stdout.isTTY && !process.env.NO_COLOR ? styleText(style, text) : text;

/** One request as the model received it, and what it did in reply. */
export function describe({ kind, latest, reply = {} }: Request, limit: number, home: string): string {
  if (kind === "summary") return paint("bold", `\n${INDENT}── Claude Code compacts the conversation ──\n`);
  const notes = notesIn(latest).map((note) => wholeNote(latest, note).replaceAll(home, "~"));
  const heard = notes
    .flatMap((note) => note.split("\n").flatMap(wrap))
    .map((line) => INDENT + paint("yellow", `│ ${line}`));
  const percent = `${Math.floor((100 * (reply.tokens ?? 0)) / limit)}%`.padStart(5);
  return [...heard, `${percent}    ${deed(reply)}`].join("\n");
}

/** A note runs from its first line to the end of the host's wrapper. */
function wholeNote(text: string, firstLine: string): string {
  return text.slice(text.indexOf(firstLine)).split("</system-reminder>")[0]?.trim() ?? "";
}

function deed({ tools = [], text }: Reply): string {
  const [first] = tools;
  if (!first) return `the model says: "${text}"`;
  if (first.name === "Skill")
    return `the model searches what it has lost: recall ${(first.input as { args: string }).args}`;
  if (first.name !== "Write")
    return `the model works (${tools.length === 1 ? "1 tool" : `${tools.length} tools at once`})`;
  const { content } = first.input as { content: string };
  return `the model writes ${content ? "its handoff" : "an empty file"}`;
}

function wrap(line: string): string[] {
  const indent = /^ */.exec(line)?.[0];
  return (line.match(new RegExp(`\\S.{0,${WIDTH}}(?=\\s|$)|\\S+`, "g")) ?? [""]).map((part) => indent + part);
}
