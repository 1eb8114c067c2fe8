import { type Conversation, QUESTION } from "./conversation.ts";
import { Layout, type Piece } from "./fit.ts";

export interface Parts {
  pins: Piece[];
  nextAction: Piece[];
  conversation: Conversation;
  handoff: Piece[];
  state: Piece[];
  plan: Piece[];
  references: Piece[];
}

/** In characters: a prompt that is never cut, and the least that is shown of a longer one. */
const SHORT_PROMPT = 240;
const PROMPT_START = 120;
/** The least of anything else that is worth its label. */
const GLIMPSE = 200;

/** Shares out `room` characters in order of need. */
export function allocate(parts: Parts, room: number): Layout {
  const { pins, nextAction, conversation, handoff, state, plan, references } = parts;
  const { prompts, endings, remarks, questions } = conversation;
  const layout = new Layout(room);
  const share = (part: number) => Math.floor(room * part);
  const show = (pieces: Piece[], most: number, budget: number) => {
    const before = layout.free;
    layout.admit(pieces, Math.min(GLIMPSE, most), budget);
    layout.grow(pieces, most, budget - (before - layout.free));
  };

  layout.dense = layout.costOf([...prompts, ...endings], 0) > share(0.2);
  show(pins, Infinity, room);
  show(nextAction, Infinity, share(0.2));
  // A glimpse of these comes early, so that even hundreds of prompts do not hide that they exist.
  layout.admit(handoff, GLIMPSE);
  layout.admit(state, GLIMPSE / 2, share(0.12));

  admitPrompts(layout, prompts);
  const answered = questions.flatMap(({ prompt, question }) => (layout.has(prompt) ? question : []));
  layout.admit(answered, QUESTION, Math.max(share(0.1), layout.free * 0.6));
  layout.grow(prompts, SHORT_PROMPT * 2, layout.free / 2);

  show(handoff, Infinity, Math.min(share(0.45), layout.free * 0.75));
  show(state, 600, Math.min(share(0.12), layout.free / 2));

  // Prompts that can all be whole, are. If some must be cut anyway, the agent's own findings get room first.
  if (layout.costOf(prompts) <= layout.free) layout.grow(prompts);
  const forPrompts = Math.min(layout.costOf(prompts), layout.free * 0.45);
  show(references, 1000, Math.min(share(0.12), layout.free / 3));
  layout.admit(plan, GLIMPSE);
  layout.grow(prompts, Infinity, forPrompts);
  layout.grow(handoff);
  layout.admit(endings.toReversed(), GLIMPSE);
  layout.admit(remarks.toReversed(), GLIMPSE * 2, layout.free / 3);
  layout.grow([...plan, ...endings, ...remarks]);
  layout.grow(prompts);
  show([...state, ...references, ...remarks.toReversed()], Infinity, room);
  return layout;
}

/** Short prompts whole and the start of each long one. If not all fit, the task and the latest go first. */
function admitPrompts(layout: Layout, prompts: Piece[]): void {
  const isShort = ({ text }: Piece) => text.length <= SHORT_PROMPT;
  // "ok" and "continue" say the least.
  const isFiller = ({ text }: Piece) => /^[\x20-\x7e]{0,12}$/.test(text.trim());
  const latestFirst = prompts.toReversed();
  const substantial = latestFirst.filter((piece) => !isFiller(piece));
  for (const piece of [...prompts.slice(0, 1), ...substantial.slice(0, 3)])
    layout.admit([piece], isShort(piece) ? SHORT_PROMPT : PROMPT_START);
  layout.admit(substantial.filter(isShort), SHORT_PROMPT);
  layout.admit(substantial, PROMPT_START);
  layout.admit(latestFirst, PROMPT_START);
}
