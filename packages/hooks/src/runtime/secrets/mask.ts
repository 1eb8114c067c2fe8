import { asShown, findCommonSecrets, type Mask, maskSpans, type Span } from "@context-guardian/core/internal";

/** A word that is long enough to be a vendor's token, or a webhook's URL. */
const LONG_WORD = /(?<![\w+/=.:-])[\w+/=.:-]{36,}/g;
/** A token has a prefix and then a long run with a digit in it. Paths, names and bare hashes seldom do. */
const PREFIX_AND_RUN = /[_./-](?=[A-Za-z]{0,40}\d)[A-Za-z\d]{16}/;

/** Masks the common shapes of secret, and the vendors' tokens that secretlint knows. */
export const maskSecrets: Mask = async (given) => {
  const text = asShown(given);
  const spans = findCommonSecrets(text);
  const candidates: Span[] = [];
  for (let word = LONG_WORD.exec(text); word; word = LONG_WORD.exec(text)) {
    if (PREFIX_AND_RUN.test(word[0])) candidates.push([word.index, LONG_WORD.lastIndex]);
  }
  if (candidates.length === 0) return maskSpans(text, spans);
  // The rules are as large as all the rest of a command, so they are loaded only now.
  const { findVendorTokens } = await import("./secretlint.ts");
  return maskSpans(text, spans.concat(await findVendorTokens(text, candidates)));
};
