// What a shell command does, as far as its words show. Nothing is run or expanded.

/** One program of a command line. */
interface Step {
  words: string[];
  /** The files that its output is redirected to. */
  targets: string[];
}

const HERE_DOCUMENT = /<<-? *(["']?)(\w+)\1(.*)\n[\s\S]*?(?:^\s*\2$|$(?![\s\S]))/gm;
const TOKEN =
  /#.*|\d?>&[\d-]|[\d&]?>>?|[;&|\n(){}]+(?<!\$[({])|(?:"(?:[^"\\]|\\[\s\S])*"|'[^']*'|\\.|\$\{\w+\}|[^\s;&|()<>])+/g;

function stepsOf(command: string): Step[] {
  const steps: Step[] = [{ words: [], targets: [] }];
  let isTarget = false;
  for (const token of command.replace(HERE_DOCUMENT, "$3").replaceAll("\\\n", " ").match(TOKEN) ?? []) {
    const step = steps.at(-1) as Step;
    const word = token.replace(/"([^"]*)"|'([^']*)'/g, "$1$2");
    if (isTarget) step.targets.push(word);
    else if (/^[;&|\n(){}]+$/.test(token)) steps.push({ words: [], targets: [] });
    else if (
      !/^(?:#|[\d&]?>)/.test(token) &&
      (step.words.length || !/^(?:\w+=|(?:do|then|sudo)$)/.test(token))
    )
      step.words.push(word);
    isTarget = /^[\d&]?>>?$/.test(token);
  }
  return steps.filter(({ words, targets }) => words.length || targets.length);
}

/** The files that a step writes, by a redirection or with one of the usual programs. */
function writtenBy({ words: [program = "", ...args], targets }: Step): string[] {
  const names = args.filter((arg) => arg && !arg.startsWith("-"));
  const inPlace =
    /^(?:sed|perl)$/.test(program) && args.some((arg) => /^-[a-zE]{0,3}i|^--in-place/.test(arg));
  const scripts = Math.max(1, args.filter((arg) => arg === "-e").length);
  const named = /^(?:tee|touch)$/.test(program)
    ? names
    : /^(?:cp|mv)$/.test(program) || (program === "git" && names[0] === "mv")
      ? names.slice(-1)
      : names.slice(inPlace ? scripts : Infinity);
  return [...targets, ...named].filter((path) => !/^\/dev\/|^\.*$|[$`]/.test(path));
}

/** A script may write others. A path is relative to where the command began, unless it says otherwise. */
export function filesWrittenBy(command: string): string[] {
  if (!/>|\b(?:tee|touch|cp|mv|sed|perl)\b/.test(command)) return [];
  let folder = "";
  const from = (path: string) => (/^[/~]/.test(path) || !folder ? path : `${folder}/${path}`);
  return stepsOf(command).flatMap((step) => {
    if (step.words[0] === "cd") folder = from(step.words[1] ?? "~").replace(/\/$/, "");
    return writtenBy(step).map((path) => from(path.replace(/^\.\//, "")));
  });
}

const READS_FILES = /^(?:cat|head|tail|sed|nl|[ef]?grep|rg|ls|find|tree|git (?:grep|ls-files))\b/;
const FILTERS = /^(?:cd|echo|sort|uniq|cut|true)\b/;

/** Whether all that a command does is to print or search files. */
export function onlyReadsFiles(command: string): boolean {
  const steps = stepsOf(command);
  const lines = steps.map(({ words }) => words.join(" "));
  return (
    lines.some((line) => READS_FILES.test(line)) &&
    lines.every(
      (line) => (READS_FILES.test(line) || FILTERS.test(line)) && !/ -(?:delete|exec)/.test(line),
    ) &&
    !steps.some((step) => writtenBy(step).length)
  );
}

/** The subjects of the commits that a command makes, or "" for one whose message it does not show. */
export function commitsMadeBy(command: string): string[] {
  if (!command.includes("commit")) return [];
  const fromDocument = /\bcommit\b.*<<-? *["']?\w+.*\n\s*(.+)/.exec(command)?.[1];
  return stepsOf(command).flatMap(({ words }) => {
    if (!/^git (?:-\S+ (?:\S+ )?)*commit(?: |$)/.test(words.join(" ")) || words.includes("--dry-run"))
      return [];
    const flag = words.findIndex((word) => /^-[a-z]*m$|^--message$/.test(word));
    return fromDocument ?? (flag < 0 ? "" : (words[flag + 1]?.split("\n")[0] ?? ""));
  });
}
