import { join } from "node:path";
import fs from "fs-extra";

const HEADING = "The bundles in this folder hold code from these packages.";

/** The licence of every package that some of these source files belong to. */
export function noticesFor(inputs: Iterable<string>): string {
  const folders = [...inputs].flatMap((input) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(input) ?? []);
  const notices = new Set([...new Set(folders)].map(noticeOf));
  return `${[HEADING, ...[...notices].sort()].join(`\n\n${"-".repeat(80)}\n\n`)}\n`;
}

function noticeOf(folder: string): string {
  const { name, version, license } = fs.readJsonSync(join(folder, "package.json"));
  const texts = fs
    .readdirSync(folder)
    .filter((file) => /^(licen[cs]e|copying|notice)/i.test(file))
    .map((file) => fs.readFileSync(join(folder, file), "utf8").trim());
  if (!license && !texts.length) throw new Error(`${name} is bundled, and states no licence`);
  return [`${name} ${version} (${license ?? "see below"})`, ...texts].join("\n\n");
}
