import { MASK } from "@context-guardian/core/internal";
import { lintSource } from "@secretlint/core";
import { secretLintProfiler } from "@secretlint/profiler";
import { rules } from "@secretlint/secretlint-rule-preset-recommend";

// The profiler is always on and keeps every mark, so a long-lived process would grow and slow without bound.
// Its version is pinned to that of @secretlint/core, so that this is the instance that the rules use.
secretLintProfiler.mark = () => {};

/** One would let a comment in the text switch the others off; the other reads files. */
const LEFT_OUT = /-(filter-comments|gcp)$/;
const config = {
  rules: rules.filter(({ meta }) => !LEFT_OUT.test(meta.id)).map((rule) => ({ id: rule.meta.id, rule })),
};

/** Secretlint's time grows with the square of what it finds, so it is given whole lines, 8 KB at a time. */
const CHUNK = /[\s\S]{1,8000}(?:\n|$)|[\s\S]{1,8000}\S{0,2000}/g;

/** Masks what secretlint's recommended rules find. */
export async function maskWithSecretlint(text: string): Promise<string> {
  let masked = "";
  for (const chunk of text.match(CHUNK) ?? []) masked += await maskChunk(chunk);
  return masked;
}

async function maskChunk(text: string): Promise<string> {
  const source = { content: text, filePath: "record.txt", ext: ".txt", contentType: "text" as const };
  const { messages } = await lintSource({ source, options: { config, noPhysicFilePath: true } });
  let [masked, position] = ["", 0];
  for (const [start, end] of messages.map(({ range }) => range).sort(([one], [other]) => one - other)) {
    if (start >= position) masked += text.slice(position, start) + MASK;
    position = Math.max(position, end);
  }
  return masked + text.slice(position);
}
