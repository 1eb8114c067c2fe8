import { oneLine } from "@context-guardian/core/internal";
import { print } from "../runtime/node/run-hook.ts";
import { readPayload } from "../runtime/node/stdin.ts";
import type { System } from "../runtime/system.ts";
import { wantsColour } from "./paint.ts";
import { render } from "./render.ts";
import { runUsersStatusline } from "./users-own.ts";

/** Runs the statusline as a process. The host shows nothing of one that fails, so a failure becomes the line. */
export async function runStatusline(system: System, args: string[]): Promise<void> {
  const input = readPayload();
  const beside = optionIn(args, "--beside-base64url");
  const theirs = async () => {
    if (!beside) return "";
    const stdin = (await input.catch(() => undefined))?.text ?? "";
    const output = await runUsersStatusline(system, Buffer.from(beside, "base64url").toString(), stdin);
    return output.includes("\x1b") && wantsColour(system.env) ? `${output}\x1b[0m` : output;
  };
  const ours = async () => render(system, (await input).value, optionIn(args, "--segments"));

  const lines = await Promise.all([
    theirs().catch(system.log),
    ours().catch(async (error: Error) => {
      await system.log(error);
      return `context-guardian: ${oneLine(error.message)}`;
    }),
  ]);
  await print(system, lines.filter(Boolean).join("\n"));
}

/** `entries/bin.ts` sends only well-formed calls here. */
function optionIn(args: string[], name: string): string | undefined {
  const at = args.findLastIndex((arg) => arg === name || arg.startsWith(`${name}=`));
  return args[at] === name ? args[at + 1] : args[at]?.slice(name.length + 1);
}
