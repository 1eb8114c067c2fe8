import { type MarkdownDocument, MarkdownLimitError, parseMarkdown } from "@context-guardian/core/internal";
import { WorkflowError } from "../error.ts";
import { enforceLimit } from "../limits.ts";

/** Parses a Markdown file, or refuses it with the limit that it exceeds. */
export function parseMarkdownFile(text: string): MarkdownDocument {
  enforceLimit("characters", text.length);
  try {
    return parseMarkdown(text);
  } catch (error) {
    throw error instanceof MarkdownLimitError ? new WorkflowError(error.message) : error;
  }
}
