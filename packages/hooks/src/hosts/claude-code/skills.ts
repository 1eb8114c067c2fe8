import { head, parseRecallRequest, TAG, workflowKind } from "@context-guardian/core/internal";
import { runForgetCommand } from "../../commands/forget.ts";
import { runPinCommand } from "../../commands/pin.ts";
import { recallArguments } from "../../commands/recall.ts";
import type { SkillEvent } from "../../pipeline/host.ts";
import { runOwnCommand } from "../../runtime/node/own-command.ts";
import { resolve } from "../../runtime/path.ts";
import { reallyInside } from "../../runtime/project.ts";
import type { AgentContext } from "../../state/context.ts";
import { waitForCall } from "./measure.ts";

// A skill that grants itself a command needs the user's leave each time the model calls it. So ours grant
// nothing: the hook sees the call, runs the CLI, and hands the model its output.

const COMMANDS: Record<string, string> = {
  "context-status": "status",
  handoff: "handoff",
  continue: "handoff",
  resume: "resume",
  budget: "budget",
  recall: "recall",
};

export async function runSkill(
  context: AgentContext,
  { name: skill, args, byUser, callId }: SkillEvent,
): Promise<string | undefined> {
  // Nobody is asked before a skill runs, so the model must not be able to withdraw the user's words with one.
  if (skill === "forget" && !byUser) return `${TAG} Nothing was forgotten: only the user can do that.`;
  if (skill === "forget") return `${TAG} ${await runForgetCommand(context, args)}`;
  if (skill === "pin")
    return `${TAG} ${(await runPinCommand(context, args, byUser ? "user" : "agent")).message}`;
  if (!Object.hasOwn(COMMANDS, skill)) return undefined;
  // The output that the agent searches for may be that of its last step.
  if (skill === "recall" && callId) await waitForCall(context, callId);
  const { system, session, agent } = context;
  const allowed = await allowedArguments(context, skill, args);
  if (!allowed)
    return `${TAG} Nothing was loaded: the argument is no session id, nor a workflow file or folder in this project. Use "list" to see what there is.`;
  const argv = [
    COMMANDS[skill] as string,
    `${skill === "resume" ? "--into" : "--session"}=${session.id}`,
    ...(agent ? [`--agent=${agent}`] : []),
    ...(skill === "resume" ? [`--room=${context.host.abilities.room}`] : []),
    ...allowed,
  ];
  return head(await runOwnCommand(system, session.cwd, argv), context.host.abilities.room);
}

/** The model chooses the arguments and nobody is asked, so only those pass that can show it nothing new. */
async function allowedArguments(
  { system, session }: AgentContext,
  skill: string,
  args: string,
): Promise<string[] | undefined> {
  const unquote = (word: string) => word.replace(/^(["'])(.*)\1$/, "$2");
  if (skill === "recall") return recallArguments(parseRecallRequest(args));
  if (skill === "budget") {
    const options = [...args.matchAll(/(--(?:agents|agent-type|skill|files))[= ]+("[^"]*"|'[^']*'|\S+)/g)];
    return options.map(([, name, value = ""]) => `${name}=${unquote(value)}`);
  }
  const target = unquote(args.trim());
  if (skill !== "resume" || !target) return [];
  if (/^(--)?list$/.test(target)) return ["--list"];
  if (/^(?:[a-z]+_)?[0-9a-f]{4}[\w-]*$/.test(target)) return [`--session=${target}`];
  const path = resolve(session.cwd, target);
  const real = await system.realPath(path);
  const isWorkflow = real && (workflowKind(real) || (await system.list(real)).length > 0);
  return isWorkflow && (await reallyInside(system, session.project, path)) ? ["--", path] : undefined;
}
