import { isDeepStrictEqual } from "node:util";
import * as z from "zod/mini";
import { setKey } from "../json-text.ts";
import { MARKETPLACE, PLUGIN_ID } from "../plugin-copy.ts";
import { editSettings, jsonOf } from "../settings-file.ts";
import { withOurStatusline, withoutOurStatusline } from "./statusline-command.ts";

/** The settings file without us and with us, as of the last install. Null stands for no file. */
export interface Receipt {
  version: 1;
  original: string | null;
  installed: string;
}

const MARKETPLACE_KEY = ["extraKnownMarketplaces", MARKETPLACE] as const;
const PLUGIN_KEY = ["enabledPlugins", PLUGIN_ID] as const;

const parse = (text: string | null) => JSON.parse(jsonOf(text));

export function statuslineIn(text: string | null): string | undefined {
  return z.object({ command: z.string() }).safeParse(parse(text).statusLine).data?.command;
}

/** A key that we would have to overwrite, rather than add to. */
export function keyOfWrongType(text: string | null): string | undefined {
  const object = z.nullish(z.object({}));
  return [MARKETPLACE_KEY[0], PLUGIN_KEY[0], "statusLine"].find(
    (key) => !object.safeParse(parse(text)[key]).success,
  );
}

/** The settings with the two keys that the host's plugin commands write, and the statusline. */
export function withOurKeys(text: string | null, pluginDir: string): string {
  const keys: Array<[readonly [string, string], unknown]> = [
    [MARKETPLACE_KEY, { source: { source: "directory", path: pluginDir } }],
    [PLUGIN_KEY, true],
    [["statusLine", "type"], "command"],
    [["statusLine", "command"], withOurStatusline(statuslineIn(text), pluginDir)],
  ];
  const put = (json: string, [[parent, key], value]: (typeof keys)[number]) =>
    isDeepStrictEqual(parse(json)[parent]?.[key], value) ? json : setKey(json, [parent, key], value);
  return editSettings(text, (json) => keys.reduce(put, json));
}

/** The very bytes from before the install or, if the user has changed the file since, their file less our keys. */
export function withoutOurKeys(text: string | null, receipt: Receipt | undefined): string | null {
  if (receipt && text === receipt.installed) return receipt.original;
  if (!text?.trim()) return text;
  const original = parse(receipt?.original ?? null);
  return editSettings(text, (current) => {
    let json = current;
    for (const [parent, key] of [MARKETPLACE_KEY, PLUGIN_KEY]) {
      const isOursAlone = isDeepStrictEqual(Object.keys(parse(json)[parent] ?? {}), [key]);
      json = setKey(json, isOursAlone && !original[parent] ? [parent] : [parent, key], undefined);
    }
    const command = statuslineIn(json);
    const own = withoutOurStatusline(command);
    if (own === command) return json;
    return setKey(json, own ? ["statusLine", "command"] : ["statusLine"], own);
  });
}
