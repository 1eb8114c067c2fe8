import { isDeepStrictEqual } from "node:util";
import * as z from "zod/mini";
import { rowsBackwards } from "../../pipeline/transcript/lines.ts";
import { argumentsOf, parentOf } from "../../runtime/node/processes.ts";
import { basename, dirname, join } from "../../runtime/path.ts";
import { findProject } from "../../runtime/project.ts";
import type { System } from "../../runtime/system.ts";
import type { AgentContext, Host, McpCall } from "../../state/context.ts";
import { sessionsOf } from "../../state/list.ts";
import { isLive } from "../../state/liveness.ts";
import { loadContext, unstoredContext } from "../../state/open-context.ts";
import type { Session } from "../../state/session.ts";
import { awaitsSubagent } from "./measure.ts";

const REACH = 16 * 1024 * 1024;

/**
 * The agent that is calling an MCP tool. Gemini CLI does not say, and one server serves all of a process's
 * sessions and subagents. But the server starts in the project, as a child of the host, and the call is in the
 * caller's transcript before it is made.
 */
export async function findCaller(
  system: System,
  host: Host,
  call: McpCall,
): Promise<AgentContext | undefined> {
  const project = await findProject(system, process.cwd());
  const open = (await sessionsOf(system, project)).filter(
    (session) => session.host === host.name && (session.pid ? isLive(system, session) : !session.ended),
  );
  const hostPid = await findHostProcess();
  const sessions = open.filter(({ pid }) => !pid || pid === hostPid);
  const callers: { session: Session; transcript: string }[] = [];
  for (const session of sessions) {
    const transcripts = awaitsSubagent(session.transcript) ? await subagentTranscripts(system, session) : [];
    for (const transcript of [session.transcript, ...transcripts]) {
      if (isWaitingFor(call, transcript)) callers.push({ session, transcript });
    }
  }
  if (callers.length > 1)
    throw new Error("another agent is making the same search. Try again with other words.");

  const [caller] = callers;
  if (!caller) {
    // Older versions write a call only once it has ended.
    const [only, rival] = sessions;
    return only?.pid && !rival && !awaitsSubagent(only.transcript)
      ? loadContext(system, host, only)
      : undefined;
  }
  const { session, transcript } = caller;
  if (transcript === session.transcript) return loadContext(system, host, session);
  // No hook tells of a subagent, so nothing is stored for it.
  return { ...(await unstoredContext(system, host, session.cwd, transcript)), agent: basename(transcript) };
}

/** Our parent, unless that is a shim for Node, such as Volta's, which has our own arguments. */
async function findHostProcess(): Promise<number | undefined> {
  const script = basename(process.argv[1] ?? "");
  let pid: number | undefined = process.ppid;
  while (pid && (await argumentsOf(pid)).at(-2)?.endsWith(script)) pid = await parentOf(pid);
  return pid;
}

/** They are in a folder named for the conversation, whose id begins with what its own file's name ends in. */
async function subagentTranscripts(system: System, { transcript }: Session): Promise<string[]> {
  const chats = dirname(transcript);
  const start = /(\w+)\.jsonl$/.exec(transcript)?.[1];
  const name = start && (await system.list(chats)).find((each) => each.startsWith(start));
  return name ? (await system.list(join(chats, name))).map((file) => join(chats, name, file)) : [];
}

/** Whether the latest response of a transcript has made this call, and has no result for it yet. */
function isWaitingFor(call: McpCall, transcript: string): boolean {
  const toolCall = z.object({ name: z.string(), status: z.string(), args: z.unknown() });
  const response = z.object({ type: z.literal("gemini"), toolCalls: z.catch(z.array(toolCall), []) });
  for (const value of rowsBackwards(transcript, REACH)) {
    const row = response.safeParse(value).data;
    if (!row) continue;
    return row.toolCalls.some(
      ({ name, status, args }) =>
        status === "scheduled" &&
        name.endsWith(`_${call.name}`) &&
        isDeepStrictEqual(withoutHostsOwn(args), withoutHostsOwn(call.arguments)),
    );
  }
  return false;
}

/** Gemini CLI adds this argument to every tool, for its own scheduler. */
function withoutHostsOwn(args: unknown): object {
  return { ...(args as object), wait_for_previous: undefined };
}
