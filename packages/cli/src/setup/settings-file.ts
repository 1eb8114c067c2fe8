import { isUtf8 } from "node:buffer";
import { dirname, resolve } from "node:path";
import { writingTo } from "@context-guardian/hooks/internal";
import fs from "fs-extra";
import { type ParseError, parseTree, printParseErrorCode } from "jsonc-parser";
import { writeText } from "../write.ts";

const BOM = "\uFEFF";
const MAX_SETTINGS = 4 * 1024 * 1024;

/** A host's settings exactly as they are saved, or null if there are none. Throws if they are not a JSON object. */
export function readSettings(path: string, { comments = false } = {}): string | null {
  const file = fs.statSync(path, { throwIfNoEntry: false });
  if (!file) return null;
  if (!file.isFile()) throw new Error(`${path}: not a regular file.`);
  if (file.size > MAX_SETTINGS) throw new Error(`${path}: over the limit of 4 MB.`);
  const bytes = fs.readFileSync(path);
  if (!isUtf8(bytes)) throw new Error(`${path}: not UTF-8. Save it as UTF-8.`);
  const text = bytes.toString();

  const json = jsonOf(text);
  const errors: ParseError[] = [];
  const root = parseTree(json, errors, { disallowComments: !comments, allowTrailingComma: comments });
  const [error] = errors;
  if (error) {
    const line = json.slice(0, error.offset).split("\n").length;
    const code = printParseErrorCode(error.error).replace(/\B[A-Z]/g, " $&");
    const cause = code.includes("Comment") ? "a comment" : code.toLowerCase();
    throw new Error(`${path}:${line}: not valid JSON (${cause}), so the host cannot read it.`);
  }
  if (root?.type !== "object") throw new Error(`${path}:1: the settings must be a JSON object.`);
  return text;
}

/** The JSON in a settings file. One that is missing or blank counts as empty. */
export function jsonOf(text: string | null): string {
  return text?.trim() ? text.replace(/^\uFEFF/, "") : "{}\n";
}

export function editSettings(text: string | null, edit: (json: string) => string): string {
  return (text?.startsWith(BOM) ? BOM : "") + edit(jsonOf(text));
}

/** Writes through any links, and keeps the file's mode. Null removes the file that they lead to. */
export function writeSettings(path: string, text: string | null): void {
  if (text !== null) {
    // An atomic write would replace a link that leads nowhere yet.
    writingTo(path, () => fs.appendFileSync(path, ""));
    writeText(path, text);
  } else if (fs.existsSync(path)) fs.unlinkSync(fs.realpathSync(path));
}

/** Notes the chain of links that starts at `path`. The result puts back any that a program has saved over. */
export function noteLinks(path: string): () => void {
  const isLink = (at: string) => fs.lstatSync(at, { throwIfNoEntry: false })?.isSymbolicLink();
  const links = new Map<string, string>();
  for (let at = path; isLink(at) && !links.has(at); ) {
    const target = fs.readlinkSync(at);
    links.set(at, target);
    at = resolve(fs.realpathSync(dirname(at)), target);
  }
  return () => {
    for (const [link, target] of links) {
      if (isLink(link)) continue;
      fs.removeSync(link);
      fs.symlinkSync(target, link);
    }
  };
}
