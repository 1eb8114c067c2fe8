import { type Mask, maskCommonSecrets } from "@context-guardian/core/internal";

/** Every rule needs a long unbroken word or a URL, and most prompts have neither. */
const MAY_HOLD_SECRET = /[\w+/=.-]{20}|:\/\//;

/** Secretlint's recommended rules, then the common shapes that they leave out. */
export const maskSecrets: Mask = async (text) => {
  if (!MAY_HOLD_SECRET.test(text)) return maskCommonSecrets(text);
  // The rules are as large as all the rest of a command, so they are loaded only now.
  return maskCommonSecrets(await (await import("./secretlint.ts")).maskWithSecretlint(text));
};
