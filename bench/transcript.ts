import { appendFileSync, writeFileSync } from "node:fs";
import {
  lines,
  prompt,
  response,
  result,
  type Use,
  use,
} from "../packages/hooks/src/hosts/claude-code/fixtures/rows.ts";

const SOURCE =
  'export const total = (items) => items.reduce((sum, { price }) => sum + price, 0); // "cents"\n';

/** One tool step, as its rows. The host writes each result twice: for the model, and as the tool's own record. */
export function stepRows(call: Use, used: number): string {
  return lines([
    response(used, [call]),
    result(call, false, { toolUseResult: { stdout: call.tool_response } }),
  ]);
}

/** Writes a transcript of about this size: reads, edits and commands of mixed sizes, with a prompt every 20 steps. */
export function writeTranscript(path: string, megabytes: number): string {
  writeFileSync(path, "");
  for (let turn = 0, size = 0; size < megabytes * 1e6; turn++) {
    const steps = Array.from({ length: 20 }, (_, i) => {
      const file_path = `/shop/src/file-${(turn + i) % 300}.ts`;
      const calls = [
        use("Read", { file_path }, SOURCE.repeat(10 * (i + 1))),
        use("Edit", { file_path, old_string: SOURCE, new_string: SOURCE.repeat(3) }),
        use("Bash", { command: `npm test -- ${file_path}` }, SOURCE.repeat(8)),
      ];
      return stepRows(calls[i % 3] as Use, 20_000 + 100 * i);
    });
    const text =
      lines([prompt(`Turn ${turn}: see https://example.com/issues/${turn}, and mend the cart's total.`)]) +
      steps.join("");
    appendFileSync(path, text);
    size += text.length;
  }
  return path;
}
