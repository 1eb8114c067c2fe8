import type { Checkpoint } from "./checkpoint.ts";

export const MASK = "[masked]";

/** Replaces the secrets in a text. */
export type Mask = (text: string) => string | Promise<string>;

/** Shapes that are secrets wherever they stand. A first group is context, and is kept. */
const SHAPES = [
  /()-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----[\w\s+/=\\:,-]{0,16000}?(?:-----END [A-Z ]{0,50}-----|(?![\w\s+/=\\:,-]))/g,
  /()\b(?:gh[pousr]_|github_pat_|glpat-|xox[abeprs]-|[sr]k_(?:live|test)_|whsec_|AIza|sk-(?:ant|proj)-)[\w-]{16,}/g,
  /()\b(?:sk-|npm_|hf_)[A-Za-z0-9]{30,}/g,
  /()\b(?:AKIA|ASIA)[A-Z0-9]{16}\b/g,
  /()(?<![\w-])eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]*/g,
  /(\b(?:Bearer|Authorization: Basic) )(?=[\w.~+/-]{0,200}\d)[\w.~+/-]{16,}=*/g,
  /(:\/\/[^\s:/@]{0,100}:)[^\s/@$<{]{3,200}(?=@)/g,
  // A value counts only if it has a digit and is no call or reference, so that code is left alone.
  /((?:password|passwd|secret|token|api[_-]?key|access[_-]?key)["']? ?[=:] ?["']?)(?=[\w+/=!@#%^*~-]{0,200}\d)(?!\d+\b)[\w+/=!@#%^*~-]{8,}(?![\w(]|\.\w)/gi,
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
