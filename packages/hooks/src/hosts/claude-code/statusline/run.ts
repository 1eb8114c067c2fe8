import { parseArgs } from "node:util";
import { oneLine } from "@context-guardian/core/internal";
import { print, readPayload } from "../../../runtime/node/stdio.ts";
import type { System } from "../../../runtime/system.ts";
import { STATUSLINE_OPTIONS } from "./options.ts";
import { wantsColour } from "./paint.ts";
import { render } from "./render.ts";
import { runUsersStatusline } from "./user-statusline.ts";

/** Runs the statusline as a process. The host shows nothing of one that fails, so a failure becomes the line. */
export async function runStatusline(system: System, args: string[]): Promise<void> {
  const input = readPayload();
  const { segments, "beside-base64url": beside } = parseArgs({ args, options: STATUSLINE_OPTIONS }).values;
  const usersLines = async () => {
    if (!beside) return "";
    const stdin = (await input.catch(() => undefined))?.text ?? "";
    const output = await runUsersStatusline(system, Buffer.from(beside, "base64url").toString(), stdin);
    return output.includes("\x1b") && wantsColour(system.env) ? `${output}\x1b[0m` : output;
  };
  const ourLine = async () => render(system, (await input).value, segments);

  const lines = await Promise.all([
    usersLines().catch(system.log),
    ourLine().catch(async (error: Error) => {
      await system.log(error);
      return `context-guardian: ${oneLine(error.message)}`;
    }),
  ]);
  await print(lines.filter(Boolean).join("\n"));
}
