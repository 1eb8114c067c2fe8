import { pathToFileURL } from "node:url";
import fs from "fs-extra";
import { createScanner, findNodeAtLocation, parseTree } from "jsonc-parser";
import type { Step } from "../installer.ts";
import { editSettings, jsonOf, readSettings, writeSettings } from "../settings-file.ts";
import { inConfigDir, pluginDir, receiptPath } from "./places.ts";

// The terminal interface loads only the plugins that its own settings list. Ours shows the fill there.

/** The settings before and after `install`. If the user has not changed them since, `uninstall` puts them back. */
interface Receipt {
  version: 1;
  original: string | null;
  installed: string;
}

const FILES = ["tui.jsonc", "tui.json"];

const entry = () => pathToFileURL(`${pluginDir()}/dist/opencode-tui.js`).href;
const read = (path: string) => readSettings(path, { comments: true });

export function listsUs(path: string): boolean {
  return indexOfEntry(jsonOf(read(path))) >= 0;
}

/** A new `tui.json` would stop opencode from moving an older config's theme and keys there, so we make the other. */
export function tuiSettingsPath(): string {
  const paths = FILES.map(inConfigDir);
  return paths.find(listsUs) ?? paths.find((path) => fs.existsSync(path)) ?? inConfigDir("tui.jsonc");
}

export function addToTui(): Step[] {
  const path = tuiSettingsPath();
  if (listsUs(path)) return [];
  const withUs = (text: string | null) => editSettings(text, (json) => withEntry(json, path));
  // Throws now if the file cannot be edited, before anything has been changed.
  withUs(read(path));
  const run = async () => {
    const original = read(path);
    const receipt: Receipt = { version: 1, original, installed: withUs(original) };
    await fs.outputJson(receiptPath(), receipt, { mode: 0o600 });
    writeSettings(path, receipt.installed);
  };
  return [{ says: `add it to "plugin" in ${path}, to show the fill beside the prompt`, run }];
}

export function removeFromTui(): Step[] {
  const path = tuiSettingsPath();
  const run = async () => {
    const receipt: Receipt | undefined = await fs.readJson(receiptPath()).catch(() => undefined);
    const text = read(path);
    writeSettings(path, text === receipt?.installed ? receipt.original : editSettings(text, withoutEntry));
    await fs.remove(receiptPath());
  };
  if (listsUs(path)) return [{ says: `take it out of "plugin" in ${path}`, run }];
  const removeReceipt = { says: `delete ${receiptPath()}`, run: () => fs.remove(receiptPath()) };
  return fs.existsSync(receiptPath()) ? [removeReceipt] : [];
}

function pluginList(json: string) {
  const root = parseTree(json);
  return root && findNodeAtLocation(root, ["plugin"]);
}

function indexOfEntry(json: string): number {
  return pluginList(json)?.children?.findIndex(({ value }) => value === entry()) ?? -1;
}

/** Edits go straight after an opening bracket, which leaves the user's comments alone. */
function withEntry(json: string, path: string): string {
  const list = pluginList(json);
  if (list && list.type !== "array") throw new Error(`${path}: "plugin" must be a list.`);
  if (list)
    return insertAt(json, list.offset + 1, JSON.stringify(entry()) + (list.children?.length ? "," : ""));
  const root = parseTree(json);
  const property = `\n  "plugin": ${JSON.stringify([entry()])}${root?.children?.length ? "," : "\n"}`;
  const lineEnd = json.includes("\r\n") ? "\r\n" : "\n";
  return insertAt(json, (root?.offset ?? 0) + 1, property.replaceAll("\n", lineEnd));
}

/** Takes out our entry and one comma, and nothing else. */
function withoutEntry(json: string): string {
  const items = pluginList(json)?.children ?? [];
  const index = indexOfEntry(json);
  const [before, ours] = [items[index - 1], items[index]];
  if (!ours) return json;
  const rest = json.slice(0, ours.offset) + json.slice(ours.offset + ours.length);
  const comma = commaAt(rest, ours.offset) ?? (before && commaAt(rest, before.offset + before.length));
  return comma === undefined ? rest : rest.slice(0, comma) + rest.slice(comma + 1);
}

/** The offset of the next token, if that is a comma. */
function commaAt(json: string, offset: number): number | undefined {
  const scanner = createScanner(json, true);
  scanner.setPosition(offset);
  scanner.scan();
  return json[scanner.getTokenOffset()] === "," ? scanner.getTokenOffset() : undefined;
}

function insertAt(text: string, offset: number, addition: string): string {
  return text.slice(0, offset) + addition + text.slice(offset);
}
