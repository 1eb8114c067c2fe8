import { type Activity, type Call, oneLine } from "@context-guardian/core/internal";
import * as z from "zod/mini";

// What the user says outside the prompt box. Each text opens with what it responds to, the same on every host.

/** A call of a host's tool for asking the user. Its input has the same shape on every host. */
export function questionCall(tool: string, input: unknown): Call {
  const asked = z.object({ questions: z.array(z.object({ question: z.string() })) }).safeParse(input).data;
  return { tool, input: asked?.questions.map(({ question }) => question).join(" "), asksUser: true };
}

export function answers(
  pairs: Array<[question: string, answer: string]>,
  at: number,
  id?: string,
): Activity[] {
  const text = pairs
    .map(([question, answer]) => `(Answering ${JSON.stringify(question)}) ${answer}`)
    .join("\n");
  return text ? [{ type: "prompt", at, id, text, dialog: true }] : [];
}

export function rejection(reason: string, at: number, id?: string): Activity {
  return { type: "prompt", at, id, text: `(Rejecting a tool call) ${reason}`, dialog: true };
}

export function approval(plan: string, feedback: string, at: number, id?: string): Activity[] {
  const title = oneLine(plan.replace(/^[#\s]+/, "").split("\n", 1)[0] ?? "", 100);
  const text = `(Approving the plan ${JSON.stringify(title)}) ${feedback}`.trim();
  return [
    { type: "prompt", at, id, text, dialog: true },
    { type: "plan", at, id, text: plan },
  ];
}

/** A goal that was met is no longer in force, but the user did ask for it. */
export function goalMet(goal: string, at: number, id?: string): Activity[] {
  return [
    { type: "goal", at, id, text: null },
    { type: "prompt", at, id, text: `(A goal that has since been met) ${goal}`, dialog: true },
  ];
}
