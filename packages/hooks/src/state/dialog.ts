/** A host's permission prompt, as a question for `sessions` to show. */
export function askingPermission(tool: string, detail = ""): string {
  return `Allow ${tool}? ${detail}`.trim();
}
