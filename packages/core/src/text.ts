import stripAnsi from "strip-ansi";

/** Every message of ours starts with this. */
export const TAG = "[context-guardian]";

/** 167000 as "167,000". `toLocaleString` would load ICU, which costs a hook several milliseconds. */
export function formatCount(count: number): string {
  return String(Math.round(count)).replace(/\B(?=(\d{3})+$)/g, ",");
}

export function plural(count: number, noun: string): string {
  return `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;
}

export function formatAge(milliseconds: number): string {
  const minutes = Math.floor(milliseconds / 60_000);
  if (minutes < 1) return "less than a minute";
  if (minutes < 120) return plural(minutes, "minute");
  return minutes < 48 * 60
    ? plural(Math.floor(minutes / 60), "hour")
    : plural(Math.floor(minutes / 1440), "day");
}

/** The day in the local time zone, as "2026-03-09". */
export function formatDate(at: number): string {
  return new Date(at - new Date(at).getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}

// biome-ignore lint/suspicious/noControlCharactersInRegex: they are what is being removed
const CONTROLS = /[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ufeff]/g;

/** Drops what a terminal would act on: escape sequences, control characters and direction overrides. */
export function printable(text: string): string {
  return stripAnsi(text).replace(CONTROLS, "");
}

/** Somebody's text as one printable line of at most `most` characters. */
export function oneLine(text: string, most = 200): string {
  const line = printable(text.slice(0, most * 4))
    .replace(/\s+/g, " ")
    .trim();
  return line.length > most ? `${head(line, most - 1)}…` : line;
}

/** The first characters of a text. Half a surrogate pair would make a model's API refuse the request. */
export function head(text: string, length: number): string {
  return text.slice(0, Math.max(0, length)).replace(/[\ud800-\udbff]$/, "");
}

export function tail(text: string, length: number): string {
  return length > 0 ? text.slice(-length).replace(/^[\udc00-\udfff]/, "") : "";
}

/** A pattern that matches just this text. */
export function escapeRegExp(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}
