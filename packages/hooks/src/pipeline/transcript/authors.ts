import type { Activity, Sender } from "@context-guardian/core/internal";

// Hosts, and the apps and agents around them, write in the user's role too. This file tells their text from
// the user's.

/**
 * What a host's own marks say of a text in the user's role. One that was `submitted` came in as a prompt, which
 * is how an app around the host sends its own messages too.
 */
export type Evidence = "typed" | "submitted" | "none";

export interface Message {
  author: Sender;
  text: string;
}

export interface Authored {
  /** The user's part. It is empty if there is none. */
  typed: string;
  messages: Message[];
}

const OPENING_TAG = /^<([a-z][\w:-]{0,60})(?:\s[^<>]{0,1000})?>/i;
/** The tags of what is put in front of the user's words. */
const PREFACE = /^(?:system[-_]\w+|ide_\w+|\w+[-_]context)$/;
/** The tags of a whole message. What follows the closing tag is the host's advice on it. */
const FROM_PEER = /^(?:teammate|agent|cross-session)-message$|_delegation$/;
const FROM_HOST = /[-_](?:event|notification)$|^heartbeat$|^codex_/;

/** Splits a text in the user's role by the tagged envelopes that it opens with. */
export function authorsOf(given: string, evidence: Evidence): Authored {
  const messages: Message[] = [];
  let text = given;
  let envelope = envelopeAt(text);
  while (envelope && PREFACE.test(envelope.tag)) {
    messages.push({ author: "host", text: envelope.text });
    text = envelope.rest;
    envelope = envelopeAt(text);
  }
  const author = envelope && evidence !== "typed" && senderOf(envelope, evidence);
  return author ? { typed: "", messages: [...messages, { author, text }] } : { typed: text, messages };
}

function senderOf(first: Envelope, evidence: Evidence): Sender | undefined {
  if (FROM_PEER.test(first.tag)) return "peer";
  if (FROM_HOST.test(first.tag)) return "host";
  if (evidence !== "none") return undefined;
  for (let next: Envelope | undefined = first; next; next = envelopeAt(next.rest)) {
    // A host puts this tag around what the user pasted.
    if (next.tag === "pasted_content") break;
    if (!next.rest) return "host";
  }
  return undefined;
}

interface Envelope {
  tag: string;
  text: string;
  rest: string;
}

function envelopeAt(given: string): Envelope | undefined {
  const text = given.trimStart();
  const tag = OPENING_TAG.exec(text)?.[1];
  if (!tag) return undefined;
  // What an envelope quotes must not be able to end it. A short tag is more often HTML, with words in between.
  const closing = tag.length > 7 ? text.lastIndexOf(`</${tag}>`) : text.indexOf(`</${tag}>`);
  const end = closing + `</${tag}>`.length;
  return closing < 0 ? undefined : { tag, text: text.slice(0, end), rest: text.slice(end).trimStart() };
}

/** A text that a command's template, or a plugin, made of what the user typed. */
export function expandedFrom(typed: string, text: string): Authored {
  return { typed, messages: [{ author: typed.startsWith("/") ? "template" : "plugin", text }] };
}

/** The prompt, if the user typed or attached anything, and then the messages that came with it. */
export function activitiesFrom(
  { typed, messages }: Authored,
  at: number,
  id?: string,
  attachments?: string[],
): Activity[] {
  const others = messages
    .filter(({ text }) => text.trim())
    .map((message, i): Activity => ({ type: "message", at, id: id && i ? `${id} ${i}` : id, ...message }));
  return typed || attachments?.length
    ? [{ type: "prompt", at, id, text: typed, attachments }, ...others]
    : others;
}
