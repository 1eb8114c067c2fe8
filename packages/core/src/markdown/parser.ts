import createParser, { type MarkdownIt, type Token } from "markdown-it";
import { formatCount } from "../text.ts";

/** Markdown that is too large or too deeply nested to read. The message names the limit. */
export class MarkdownLimitError extends Error {
  override name = "MarkdownLimitError";

  constructor(limit: number, unit: string) {
    super(`The file exceeds the limit of ${formatCount(limit)} ${unit}.`);
  }
}

const MAX_LINES = 200_000;
/** A list item or a table cell takes up to five tokens. A 60 KB plan has about 5,000. */
const MAX_TOKENS = 250_000;
/** Below the parser's own limit of 100, at which it would skip the rest of the document without a word. */
const MAX_LEVELS = 64;

/** Stops the parser as soon as a limit is passed, and not once it has used up the memory. */
class LimitedTokens extends Array<Token> {
  override push(token: Token): number {
    if (this.length >= MAX_TOKENS) throw new MarkdownLimitError(MAX_TOKENS, "Markdown tokens");
    if (token.level > MAX_LEVELS) throw new MarkdownLimitError(MAX_LEVELS, "levels of nesting");
    return super.push(token);
  }
}

export function checkLineCount(count: number): void {
  if (count > MAX_LINES) throw new MarkdownLimitError(MAX_LINES, "lines");
}

let instance: MarkdownIt | undefined;

function parser(): MarkdownIt {
  if (instance) return instance;
  instance = createParser({ html: true });
  const rules = instance.block.ruler;
  rules.enableOnly("html_block");
  const [htmlBlock] = rules.getRules("");
  // Agents write Markdown between tags such as <context>, which an HTML block would hide. So only comments count.
  rules.at(
    "html_block",
    (state, line, ...rest) =>
      state.src.startsWith("<!--", (state.bMarks[line] ?? 0) + (state.tShift[line] ?? 0)) &&
      !!htmlBlock?.(state, line, ...rest),
    { alt: ["paragraph"] },
  );
  // Block quotes are read as paragraphs: nothing in one is a task or a heading, and their rule is quadratic.
  rules.enableOnly([
    "table",
    "code",
    "fence",
    "hr",
    "list",
    "html_block",
    "heading",
    "lheading",
    "paragraph",
  ]);
  return instance;
}

/** The block tokens of CommonMark with GitHub's tables. Lines must end in LF. */
export function blockTokensOf(source: string): Token[] {
  const tokens = new LimitedTokens();
  parser().block.parse(source, parser(), {}, tokens);
  return tokens;
}

/** A heading, a cell or a line as it is displayed: links, emphasis and code are reduced to their text. */
export function plainText(inline: string): string {
  const tokens = parser().parseInline(inline, {})[0]?.children ?? [];
  return tokens
    .map(({ type, content }) => (type.endsWith("break") ? " " : content.startsWith("<!--") ? "" : content))
    .join("")
    .trim();
}
