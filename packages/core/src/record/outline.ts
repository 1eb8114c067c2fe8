/** How the heading of each part of a record begins, in every release so far, and a short name for the part. */
const PARTS = [
  ["Pinned:", "pins"],
  ["What was asked, word for word", "prompts"],
  ["Handoff, written by the agent", "handoff"],
  ["Where the work stood,", "state of the work"],
  ["What the work produced:", "plan and references"],
] as const;

function partsIn(record: string) {
  return PARTS.filter(([heading]) => record.includes(`\n## ${heading}`));
}

/** The names of the parts that a record holds. */
export function partsOfRecord(record: string): string[] {
  return partsIn(record).map(([, name]) => name);
}

/** A record without its contents. It has the same parts. */
export function outlineOfRecord(record: string): string {
  return partsIn(record)
    .map(([heading]) => `\n## ${heading}`)
    .join("");
}
