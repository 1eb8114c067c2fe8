import type { Checkpoint } from "../checkpoint/checkpoint.ts";

export const MASK = "[masked]";

/** Replaces the secrets in a text. */
export type Mask = (text: string) => string | Promise<string>;

/** A name that promises a secret, up to its value: `dbPassword = `, `"api_key": `. */
const NAMED = String.raw`(?:pass(?:word|wd|phrase)|secret|token|(?:api|access|secret|private)[_-]?key)["']?[ \t]{0,8}[=:][ \t]{0,8}`;
/** A value that is no number, and no reference to a variable. */
const LITERAL = String.raw`(?![$<{[%]|\d+\b)`;

/** Shapes that are secrets wherever they stand. The first group is context, and is kept. */
const SHAPES = [
  /()-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----(?:(?:\s|\\[nr]){1,8}(?:[\w+/=]{20,}|[\w+/=]+(?=(?:\s|\\[nr])*-----END)|[\w-]+: [\w,-]+))+(?:(?:\s|\\[nr])*-----END [A-Z ]{0,50}-----)?/g,
  /()\b(?:gh[pousr]_|github_pat_|glpat-|xox[abeprs]-|[sr]k_(?:live|test)_|whsec_|AIza|sk-(?:ant|proj)-)[\w-]{16,}/g,
  /()\b(?:sk-|npm_|hf_)[A-Za-z0-9]{30,}/g,
  /()\b(?:AKIA|ASIA)[A-Z0-9]{16}\b/g,
  /()(?<![\w-])eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]*/g,
  /(\b(?:bearer|authorization: (?:basic|token)) )(?=[\w.~+/-]{0,200}\d)[\w.~+/-]{12,}=*/gi,
  /(:\/\/[^\s:/@]{0,100}:)[^\s/@$<{]{3,200}(?=@)/g,
  /(\bcurl [^\n]{0,200}?(?:-u|--user) ["']?[\w.@-]{1,100}:)[^\s"'$]+/g,
  new RegExp(String.raw`(--(?:password|token|api-key)(?:=| (?=\S{0,100}\d))["']?)${LITERAL}[^\s"']{4,}`, "g"),
  new RegExp(
    String.raw`((?:PASS(?:WORD|WD)?|SECRET|TOKEN|_KEY)=["']?)${LITERAL}(?!process\.|os\.)[^\s"'\x60]{6,}`,
    "g",
  ),
  new RegExp(String.raw`(${NAMED}["'])${LITERAL}(?=[^\s"']{0,200}[^\s"'a-z_.-])[^\s"']{8,}(?=["'])`, "gi"),
  // Without quotes it must have a digit and be no call, so that code is left alone.
  new RegExp(
    String.raw`(${NAMED})${LITERAL}(?=[^\s"'(]{0,200}\d)[^\s"'\x60(),;]{8,}(?![^\s"'\x60),;])`,
    "gi",
  ),
];

/** Masks the common shapes of keys, tokens and passwords. It needs nothing of its runtime. */
export function maskCommonSecrets(text: string): string {
  return SHAPES.reduce((masked, shape) => masked.replace(shape, `$1${MASK}`), text);
}

/** Masks all that people, models and tools wrote. The first `maskedPrompts` have been through this before. */
export async function maskCheckpoint(checkpoint: Checkpoint, mask: Mask, maskedPrompts = 0): Promise<void> {
  const { prompts, todos, failure, open, workflow } = checkpoint;
  for (const each of [...prompts.slice(maskedPrompts), ...todos]) each.text = await mask(each.text);
  for (const call of [failure, ...Object.values(open)]) {
    if (call?.command) call.command = await mask(call.command);
  }
  for (const { agent } of Object.values(open)) {
    if (agent) agent.description = await mask(agent.description);
  }
  if (failure) failure.output = await mask(failure.output);
  if (workflow) workflow.position = await mask(workflow.position);
}
