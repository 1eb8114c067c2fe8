import { type Activity, type Call, estimateTokens } from "@context-guardian/core/internal";
import * as z from "zod/mini";
import { answers, questionCall } from "../../../pipeline/transcript/dialogs.ts";
import { argumentsLine, maybeText } from "../../../pipeline/transcript/fields.ts";
import { parseRow } from "../../../pipeline/transcript/lines.ts";
import { fromScript } from "./scripts.ts";
import { type Item, type ResponseItem, type Row, textOf } from "./shapes.ts";

// A command is recorded as a call and its output, or, if a script ran it through `exec`, only as a completed item.
// Patches and subagents are always taken from their items, which hold more than their calls.

const SHELLS = ["exec_command", "shell_command", "shell"];
const TAKEN_FROM_ITEMS = ["exec", "apply_patch", "spawn_agent"];

const string = z.string();
const plan = () =>
  z.object({
    plan: z.array(z.object({ step: string, status: z.enum(["pending", "in_progress", "completed"]) })),
  });
const questions = () => z.object({ questions: z.array(z.object({ id: string, question: string })) });
const answered = () => z.object({ answers: z.record(string, z.object({ answers: z.array(string) })) });

export interface CallReader {
  fromResponseItem(item: ResponseItem, row: Row, at: number): Activity[];
  fromItem(item: Item, at: number): Activity[];
}

export function callReader(): CallReader {
  /** Calls whose output has not come yet. */
  const open = new Map<string, { name: string; input: Record<string, unknown> }>();
  /** The call that started each process that outlived it, by the number under which the agent polls it. */
  const processes = new Map<string, string>();
  /** In legacy history, the scripts that are running, unless an item has told of their commands after all. */
  const scripts = new Map<string, string>();

  function fromScriptOutput(id: string, output: unknown, at: number): Activity[] | undefined {
    const script = scripts.get(id) ?? "";
    const ran = scripts.delete(id) && fromScript(script, textOf(output));
    if (!ran) return undefined;
    return [
      { type: "call", at, id, tokens: estimateTokens(script), call: ran.call },
      { type: "result", at, id, tokens: estimateTokens(output), ...ran.outcome },
    ];
  }

  function fromCall(id: string, name: string, text: string, at: number): Activity[] {
    if (TAKEN_FROM_ITEMS.includes(name)) return [];
    const input = (parseRow(text) ?? {}) as Record<string, unknown>;
    open.set(id, { name, input });
    const call = callOf(name, input);
    const steps = name === "update_plan" ? plan().safeParse(input).data?.plan : undefined;
    const todos = steps?.map(({ step, status }, i) => ({ id: `todo-${i}`, text: step, status }));
    return [
      { type: "call", at, id, tokens: estimateTokens(text), call },
      ...(todos ? [{ type: "todos" as const, at, todos }] : []),
    ];
  }

  function fromOutput(id: string, output: unknown, at: number): Activity[] {
    const { name = "", input = {} } = open.get(id) ?? {};
    open.delete(id);
    const [text, result] = [
      textOf(output),
      { type: "result" as const, at, id, tokens: estimateTokens(output) },
    ];
    if (name === "update_plan") return [result];
    if (name === "request_user_input") return [result, ...answersOf(input, text, id, at)];
    if (name !== "write_stdin" && !SHELLS.includes(name)) return [{ ...result, output: text }];

    const { process, ...outcome } = outcomeOf(text);
    if (name !== "write_stdin") {
      if (process) processes.set(process, id);
      return process ? [] : [{ ...result, ...outcome }];
    }
    const started = process ? undefined : processes.get(`${input.session_id}`);
    if (!started) return [{ ...result, output: outcome.output }];
    processes.delete(`${input.session_id}`);
    return [result, { ...result, ...outcome, id: started, tokens: 0 }];
  }

  return {
    fromResponseItem({ type, call_id: id, name, arguments: json, input, output }, { ordinal }, at) {
      if (id && type.endsWith("_output"))
        return fromScriptOutput(id, output, at) ?? fromOutput(id, output, at);
      // Legacy history does not number its rows.
      if (id && name === "exec" && ordinal === undefined) scripts.set(id, input ?? "");
      return id && name ? fromCall(id, name, json ?? input ?? "", at) : [];
    },
    fromItem(item, at) {
      if (item.type !== "CommandExecution") return fromPatch(item, at);
      if (item.source === "user_shell" || open.has(`${item.id}`)) return [];
      scripts.clear();
      const [command, output] = [commandOf(item.command), textOf(item.aggregated_output)];
      const activities = finished(item, { tool: "exec_command", command }, [command, output], output, at);
      const wasCalled = processes.delete(`${item.process_id}`);
      return wasCalled ? activities.slice(1) : activities;
    },
  };
}

function callOf(tool: string, input: Record<string, unknown>): Call {
  if (SHELLS.includes(tool)) return { tool, command: commandOf(input.cmd ?? input.command) };
  return tool === "request_user_input" ? questionCall(tool, input) : { tool, input: argumentsLine(input) };
}

export function fromPatch(item: Item, at: number): Activity[] {
  if (item.type !== "FileChange") return [];
  const call = { tool: "apply_patch", edits: Object.keys(item.changes ?? {}) };
  return finished(item, call, item.changes, textOf(item.stderr), at);
}

/** Its output's own row adds the tokens to the context, so here they count only for the tool. */
function finished(item: Item, call: Call, traffic: unknown, output: string, at: number): Activity[] {
  const { status, exit_code } = item;
  const id = `${item.id}`;
  const exitCode = typeof exit_code === "number" ? exit_code : undefined;
  const outcome =
    status === "completed" ? { output } : { error: output, exitCode, refused: status === "declined" };
  return [
    { type: "call", at, id, tokens: estimateTokens(traffic), call },
    { type: "result", at, id, tokens: 0, ...outcome },
  ];
}

/** A command is a line, or the arguments of a program, which is usually a shell. */
function commandOf(command: unknown): string | undefined {
  if (!Array.isArray(command)) return maybeText.parse(command);
  return /^-(?:l?c|Command)$/.test(command.at(-2)) ? `${command.at(-1)}` : command.join(" ");
}

interface Outcome {
  output?: string;
  error?: string;
  exitCode?: number;
  refused?: boolean;
  /** Set if the command is still running. */
  process?: string;
}

/** The host puts some lines of its own above a command's output. Without them, the command did not run to its end. */
function outcomeOf(text: string): Outcome {
  const divider = /^Output:\n?/m.exec(text);
  if (!divider) return { error: text, refused: !text.startsWith("aborted") };
  const [heading, output] = [text.slice(0, divider.index), text.slice(divider.index + divider[0].length)];
  const exitCode = Number(/^(?:Process exited with code|Exit code:) (-?\d+)/m.exec(heading)?.[1]);
  const process = /^Process running with session ID (\d+)/m.exec(heading)?.[1];
  return exitCode ? { error: output, exitCode } : { output, process };
}

function answersOf(input: unknown, output: string, id: string, at: number): Activity[] {
  const given = answered().safeParse(parseRow(output)).data?.answers ?? {};
  const asked = questions().safeParse(input).data?.questions ?? [];
  const pairs = asked.map(({ id, question }): [string, string] => [
    question,
    given[id]?.answers.join(", ") ?? "",
  ]);
  return answers(
    pairs.filter(([, answer]) => answer),
    at,
    id,
  );
}
