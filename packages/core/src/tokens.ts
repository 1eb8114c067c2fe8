/** The mean over tool results and prompts in real coding sessions. */
export const CHARACTERS_PER_TOKEN = 2.85;
/** An image costs a token for each 750 pixels, and is scaled down to about this many tokens. */
const PIXELS_PER_TOKEN = 750;
const LARGEST_IMAGE = 1600;
const TOKENS_PER_PAGE = 2000;
const MAX_DEPTH = 32;

export function tokensInText(characters: number): number {
  return Math.ceil(characters / CHARACTERS_PER_TOKEN);
}

/** Estimates the tokens in a prompt, a tool's input or its result: text, or any JSON that holds text. */
export function estimateTokens(value: unknown): number {
  return tokensInText(charactersIn(value, 0));
}

/** The size in characters, with each image as the characters that would cost the same. */
function charactersIn(value: unknown, depth: number): number {
  if (typeof value === "string") return value.length;
  if (value === null || value === undefined || depth > MAX_DEPTH) return 0;
  if (typeof value !== "object") return String(value).length;
  const fields = value as Record<string, unknown>;
  if (isImage(fields)) return imageTokens(fields) * CHARACTERS_PER_TOKEN;
  if (fields.type === "document" || fields.type === "pdf" || fields.mimeType === "application/pdf")
    return documentTokens(fields) * CHARACTERS_PER_TOKEN;
  if (fields.type === "text" && typeof fields.text === "string") return fields.text.length;
  let characters = 0;
  for (const key in fields) characters += charactersIn(fields[key], depth + 1);
  return characters;
}

function isImage({ type, mimeType, mediaType, isImage }: Record<string, unknown>): boolean {
  const kinds = [type, mimeType, mediaType];
  return isImage === true || kinds.some((kind) => typeof kind === "string" && /^(input_)?image/.test(kind));
}

interface MediaBlock {
  source?: { data?: unknown };
  file?: { base64?: unknown };
  data?: unknown;
}

function dataOf({ source, file, data }: MediaBlock): string {
  const base64 = source?.data ?? file?.base64 ?? data;
  return typeof base64 === "string" ? base64 : "";
}

/** A PDF costs by its pages, which its size only hints at. The next count corrects the guess. */
function documentTokens(block: MediaBlock): number {
  return TOKENS_PER_PAGE * Math.min(10, 1 + dataOf(block).length / 200_000);
}

/** Only a PNG, the usual screenshot, tells its size in its first bytes. Any other counts as the largest. */
function imageTokens(block: MediaBlock): number {
  const base64 = dataOf(block);
  if (!base64.startsWith("iVBORw0KGgo")) return LARGEST_IMAGE;
  const alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  // Characters 20 to 31 hold bytes 15 to 23, the last eight of which are the width and the height.
  const bits = [...base64.slice(20, 32)].reduce(
    (sum, digit) => sum * 64n + BigInt(alphabet.indexOf(digit)),
    0n,
  );
  const pixels = Number(BigInt.asUintN(32, bits >> 32n)) * Number(BigInt.asUintN(32, bits));
  return Math.min(LARGEST_IMAGE, pixels / PIXELS_PER_TOKEN);
}
