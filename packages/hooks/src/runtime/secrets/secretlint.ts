import type { Span } from "@context-guardian/core/internal";
import { lintSource } from "@secretlint/core";
import { secretLintProfiler } from "@secretlint/profiler";
import { rules } from "@secretlint/secretlint-rule-preset-recommend";

// The rules' package asks for Node 22 and runs on 20, so it is bundled, and users do not install it.

// The profiler is always on and keeps every mark, so a long-lived process would grow and slow without bound.
// Its version is pinned to that of @secretlint/core, so that this is the instance that the rules use.
secretLintProfiler.mark = () => {};

/**
 * `filter-comments` would let a comment in the text switch the others off, and `gcp` reads files. The rest
 * report a whole URL or line, or the wrong part of one; core finds those secrets exactly.
 */
const LEFT_OUT = /-(filter-comments|gcp|aws|npm|basicauth|database-connection-string|privatekey)$/;
const config = {
  rules: rules.filter(({ meta }) => !LEFT_OUT.test(meta.id)).map((rule) => ({ id: rule.meta.id, rule })),
};

/** Secretlint's time grows with the square of what it finds, so it is given this much at a time. */
const BATCH_CHARACTERS = 8000;

/** Finds the tokens that secretlint's recommended rules know, among the `candidates` of a text. */
export async function findVendorTokens(text: string, candidates: Span[]): Promise<Span[]> {
  const found: Span[] = [];
  let content = "";
  // Where each candidate starts in `content`, and how much later it starts in the text.
  let places: { start: number; shift: number }[] = [];
  for (const [index, [start, end]] of candidates.entries()) {
    places.push({ start: content.length, shift: start - content.length });
    content += `${text.slice(start, Math.min(end, start + BATCH_CHARACTERS))}\n`;
    if (content.length < BATCH_CHARACTERS && index < candidates.length - 1) continue;
    for (const [from, to] of await lint(content)) {
      const shift = places.findLast((place) => place.start <= from)?.shift ?? 0;
      found.push([from + shift, to + shift]);
    }
    [content, places] = ["", []];
  }
  return found;
}

async function lint(content: string): Promise<Span[]> {
  const source = { content, filePath: "record.txt", ext: ".txt", contentType: "text" as const };
  const { messages } = await lintSource({ source, options: { config, noPhysicFilePath: true } });
  return messages.map(({ range }) => range);
}
