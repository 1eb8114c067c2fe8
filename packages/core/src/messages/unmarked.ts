// Release 0.1 put no marker on its messages, so in its transcripts they are known by their wording.
// These patterns describe that release, and do not follow later changes of wording.

const KINDS = [
  ["restore", /This is a record/],
  ["headsUp", /Nothing is due yet/],
  ["emergency", /Very little room is left/],
  ["lastCall", /before this turn ends/],
  ["update", /an update is due/],
  ["due", /A handoff is due/],
  ["again", /still due|Handoff due/],
  ["saved", /Handoff saved/],
] as const;

/** These were followed by a record or a quoted task, so their end is not known. */
const RECORD_START =
  /^\S+ (?:The context was (?:compacted|cleared|started afresh)\. This is a record from before the reset\.|Continue the task from the record of the previous context, starting with its next action\.)/;

const START =
  /^\S+ (?:This context is at |Context at |Handoff due|Handoff saved\.|Your turn ended without a status|The last request failed because|The context could not be started afresh|This host can no longer start)/;

const END =
  /(?:start a large one\.|put back after the reset\.|in a fresh context\.|blocked <why>"\.|the continuation prompt\.|(?:with the \S+ tool\.|\.md)|up to date as well\.|need not repeat them\.|Nothing is blocked\.|acts as "continue"\.|from where you were\.|Carry on with the task\.)$/;

export function isUnmarkedMessage(text: string): boolean {
  return RECORD_START.test(text) || (START.test(text) && END.test(text.slice(-300)));
}

export function kindOfUnmarkedNote(text: string): (typeof KINDS)[number][0] | undefined {
  const [firstLine = ""] = text.split("\n", 1);
  return KINDS.find(([, phrase]) => phrase.test(firstLine))?.[0];
}
