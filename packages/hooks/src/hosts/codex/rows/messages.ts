import { type Activity, digestOf, TAG } from "@context-guardian/core/internal";
import { activitiesFrom, authorsOf, type Evidence } from "../../../pipeline/transcript/authors.ts";
import { type Item, type ResponseItem, type Row, textOf } from "./shapes.ts";

/** Apps put the open and mentioned files in front of a prompt. What they quote must not be able to end that part. */
const APP_CONTEXT =
  /^\s*# (?:Context from my IDE setup|Files \w+ by the user|In app browser|Selected text)[^\n]*:\n(?:[\s\S]*\n)?## My request(?: for Codex)?:(?:\n|$)/;
const MENTIONED_FILE = /^## [^\n]*?: ((?:\/|[A-Za-z]:[\\/]).*)$/gm;
const IMAGE_TAG = /^<image name=.*?(?: path="(.*)")?>$|^<\/?image>$/;
const USER_SHELL = /^<user_shell_command>\n<command>\n([\s\S]*?)\n<\/command>\n<result>\n([\s\S]*)<\/result>/;
/** What Codex sends when the user accepts its plan. */
const APPROVAL = "Implement the plan.";

type Prompt = Extract<Activity, { type: "prompt" }>;

/** Codex writes much in the user's role. From about 0.150 it says of each part whose it is. */
export function typedIn(item: ResponseItem, at: number): Prompt | undefined {
  const kinds = item.internal_chat_message_metadata_passthrough?.content_item_kinds ?? [];
  const texts = item.content.flatMap(({ text }, i) => (text && kinds[i] === "user.text" ? text : []));
  const attachments = texts.flatMap((text) => IMAGE_TAG.exec(text)?.[1] ?? []);
  const text = texts.filter((text) => !IMAGE_TAG.test(text)).join("\n");
  return texts.length ? { type: "prompt", at, id: item.id, text, attachments } : undefined;
}

export function notesIn({ content, role }: ResponseItem, at: number): Activity[] {
  if (role === "assistant") return [];
  return content.flatMap(({ text }): Activity[] =>
    text?.startsWith(TAG) ? [{ type: "note", at, text }] : [],
  );
}

export interface MessageReader {
  fromResponseItem(item: ResponseItem, row: Row, at: number): Activity[];
  fromItem(item: Item, row: Row, at: number): Activity[];
  startTurn(id: unknown): void;
}

/** Reads what the user and the agent say to each other. */
export function messageReader(): MessageReader {
  let turn: unknown;
  /** An event repeats each prompt. It is needed only where the prompt's own row does not say whose it is. */
  let isPromptReported = false;
  let proposedPlan: string | undefined;
  /** Older versions give a message no id, and a fork writes it again with a new time. */
  const idOf = (text: string, at: number) => `${turn ?? at} ${digestOf(text)}`;

  function fromPrompt(prompt: Prompt, evidence: Evidence, { ordinal }: Row): Activity[] {
    const { at, text, id = idOf(text, at), attachments = [] } = prompt;
    const plan = text === APPROVAL ? proposedPlan : undefined;
    proposedPlan = undefined;
    const context = APP_CONTEXT.exec(text)?.[0] ?? "";
    const files = Array.from(context.matchAll(MENTIONED_FILE), ([, path = ""]) => path);
    const said = authorsOf(text.slice(context.length), context ? "typed" : evidence);
    return [
      // Where rows are not numbered, a rewind says how many prompts it takes back.
      ...(ordinal === undefined ? [{ type: "turn" as const, at, id }] : []),
      ...activitiesFrom(said, at, id, [...new Set([...attachments, ...files])]),
      ...(plan ? [{ type: "plan" as const, at, id, text: plan }] : []),
    ];
  }

  return {
    startTurn(id) {
      turn = id;
    },
    fromResponseItem(item, row, at) {
      const typed = typedIn(item, at);
      if (item.role === "user") isPromptReported = !!typed;
      if (typed) return fromPrompt(typed, "submitted", row);
      const [, command, output = ""] = (item.role === "user" && USER_SHELL.exec(textOf(item.content))) || [];
      return command
        ? [{ type: "shell", at, id: item.id ?? idOf(command, at), command, output }]
        : notesIn(item, at);
    },
    // Replies are taken from events, because the summary of a compaction is an assistant's message too.
    fromItem(item, row, at) {
      const text = textOf(item.message ?? item.content ?? item.text);
      if (item.type === "Plan") proposedPlan = text;
      if (item.type === "AgentMessage" || item.type === "Plan")
        return [{ type: "reply", at, id: idOf(text, at), text }];
      if (item.type === "HookPrompt") {
        const text = textOf(item.fragments);
        return text.startsWith(TAG)
          ? []
          : [{ type: "message", at, id: idOf(text, at), author: "plugin", text }];
      }
      if (item.type !== "UserMessage" || isPromptReported) return [];
      return fromPrompt({ type: "prompt", at, text, attachments: imagesOf(item) }, "none", row);
    },
  };
}

function imagesOf({ local_images, content }: Item): string[] {
  const parts: Array<{ path?: unknown }> = Array.isArray(content) ? content : [];
  const paths: unknown[] = Array.isArray(local_images) ? local_images : parts.map((part) => part?.path);
  return paths.filter((path) => typeof path === "string");
}
